// The order of sort and searchsorted, in which NaN comes last.

namespace cupola {

template <class T>
inline bool sorts_before(T a, T b) {
  return a < b || (b != b && a == a);
}

// Whole numbers first, then those with a NaN imaginary part, a NaN real part, and both.
template <class T>
inline bool sorts_before(complex<T> a, complex<T> b) {
  const int group_a = 2 * (a.re != a.re) + (a.im != a.im), group_b = 2 * (b.re != b.re) + (b.im != b.im);
  if (group_a != group_b) return group_a < group_b;
  return a.re < b.re || (!(b.re < a.re) && a.im < b.im);
}

// Where `value` belongs among n sorted elements: before its equals, or with `right` after them.
template <class T>
inline int64 insertion_point(const T* sorted, int64 n, T value, bool right) {
  int64 low = 0;
  while (n > 0) {
    const int64 half = n / 2;
    const bool beyond = right ? !sorts_before(value, sorted[low + half]) : sorts_before(sorted[low + half], value);
    low += beyond ? n - half : 0;
    n = half;
  }
  return low;
}

}  // namespace cupola
