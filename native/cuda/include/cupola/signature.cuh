// Spells a kernel's parameter types as numbers in the symbol of `cupola_probe`, where either compiler's output shows
// them. kernel/cp/backend/kernels/signature.ts reads them. It follows the source.

struct __half;
struct __half2;

namespace cupola_signature {

// The low five bits are a dtype's id, or one of the first two. The size of a value or a pointee starts at bit 8.
enum : unsigned long long { opaque = 14, character = 15, pointer = 32, constant = 64, vector = 128 };

template <unsigned long long N>
struct Is {
  static constexpr unsigned long long value = N;
};

template <class T, class = void>
struct Tagged : Is<opaque> {};
template <class T>
struct Tagged<T, decltype(void(T::cupola_dtype))> : Is<T::cupola_dtype> {};

template <class T>
struct Kind : Is<!__is_enum(T)    ? Tagged<T>::value
                 : sizeof(T) == 1 ? 1
                 : sizeof(T) == 2 ? 3
                 : sizeof(T) == 4 ? 5
                                  : 7> {};
#define CUPOLA_KIND(T, code) \
  template <>                \
  struct Kind<T> : Is<(code)> {};
CUPOLA_KIND(bool, 0)
CUPOLA_KIND(char, character)
CUPOLA_KIND(signed char, 1)
CUPOLA_KIND(unsigned char, 2)
CUPOLA_KIND(short, 3)
CUPOLA_KIND(unsigned short, 4)
CUPOLA_KIND(int, 5)
CUPOLA_KIND(unsigned, 6)
CUPOLA_KIND(long, 7)
CUPOLA_KIND(unsigned long, 8)
CUPOLA_KIND(long long, 7)
CUPOLA_KIND(unsigned long long, 8)
CUPOLA_KIND(float, 10)
CUPOLA_KIND(double, 11)
#define CUPOLA_VECTOR_KINDS(name, code) \
  CUPOLA_KIND(name##2, vector | code)   \
  CUPOLA_KIND(name##3, vector | code)
#define CUPOLA_ALL_VECTOR_KINDS(name, code) \
  CUPOLA_VECTOR_KINDS(name, code)           \
  CUPOLA_KIND(name##4, vector | code)
CUPOLA_ALL_VECTOR_KINDS(uchar, 2)
CUPOLA_ALL_VECTOR_KINDS(int, 5)
CUPOLA_ALL_VECTOR_KINDS(uint, 6)
CUPOLA_ALL_VECTOR_KINDS(float, 10)
CUPOLA_VECTOR_KINDS(double, 11)

template <class T>
struct Value : Is<sizeof(T) << 8 | Kind<T>::value> {};
template <>
struct Value<void> : Is<opaque> {};
template <>
struct Value<__half> : Is<2 << 8 | 9> {};
template <>
struct Value<__half2> : Is<4 << 8 | vector | 9> {};

template <class T>
struct Element : Value<T> {};
template <class T>
struct Element<const T> : Is<constant | Value<T>::value> {};
template <class T>
struct Element<volatile T> : Value<T> {};
template <class T>
struct Element<const volatile T> : Element<const T> {};

template <class T>
struct Parameter : Value<T> {};
template <class T>
struct Parameter<T*> : Is<pointer | Element<T>::value> {};
template <class T, size_t N>
struct Parameter<T (*)[N]> : Parameter<T*> {};

template <unsigned long long... Codes>
struct List {};

template <class Kernel>
struct Of;
template <class... Types>
struct Of<void (*)(Types...)> {
  typedef List<Parameter<Types>::value...> type;
};

}  // namespace cupola_signature

template <class List>
__global__ void cupola_probe() {}
