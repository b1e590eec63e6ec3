// complex<float> and complex<double> for users' kernels, under the header's name in CuPy.
#pragma once

namespace thrust {

template <class T>
class alignas(2 * sizeof(T)) complex {
 public:
  typedef T value_type;
  static constexpr int cupola_dtype = sizeof(T) == 4 ? 12 : 13;

  complex() = default;
  constexpr complex(T re, T im = 0) : re_(re), im_(im) {}
  template <class U>
  constexpr complex(const complex<U>& z) : re_(z.real()), im_(z.imag()) {}

  constexpr T real() const { return re_; }
  constexpr T imag() const { return im_; }
  void real(T re) { re_ = re; }
  void imag(T im) { im_ = im; }

  // As friends, these take a real number of any type on either side.
  friend complex operator+(complex z) { return z; }
  friend complex operator-(complex z) { return {-z.re_, -z.im_}; }
  friend complex operator+(complex a, complex b) { return {a.re_ + b.re_, a.im_ + b.im_}; }
  friend complex operator-(complex a, complex b) { return {a.re_ - b.re_, a.im_ - b.im_}; }
  friend complex operator*(complex a, complex b) {
    return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
  }
  friend complex operator*(complex a, T b) { return {a.re_ * b, a.im_ * b}; }
  friend complex operator*(T a, complex b) { return b * a; }
  friend complex operator/(complex a, T b) { return {a.re_ / b, a.im_ / b}; }
  // Scaling the divisor keeps its square from overflowing.
  friend complex operator/(complex a, complex b) {
    const T scale = ::fmax(::fabs(b.re_), ::fabs(b.im_));
    if (scale == 0) return a / scale;
    b = b / scale;
    return a / scale * complex(b.re_, -b.im_) / (b.re_ * b.re_ + b.im_ * b.im_);
  }
  friend bool operator==(complex a, complex b) { return a.re_ == b.re_ && a.im_ == b.im_; }
  friend bool operator!=(complex a, complex b) { return !(a == b); }

  template <class U>
  complex& operator+=(U other) {
    return *this = *this + other;
  }
  template <class U>
  complex& operator-=(U other) {
    return *this = *this - other;
  }
  template <class U>
  complex& operator*=(U other) {
    return *this = *this * other;
  }
  template <class U>
  complex& operator/=(U other) {
    return *this = *this / other;
  }

 private:
  T re_, im_;
};

template <class T>
T real(complex<T> z) {
  return z.real();
}
template <class T>
T imag(complex<T> z) {
  return z.imag();
}
template <class T>
T abs(complex<T> z) {
  return ::hypot(z.real(), z.imag());
}
template <class T>
T arg(complex<T> z) {
  return ::atan2(z.imag(), z.real());
}
template <class T>
T norm(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T>
complex<T> conj(complex<T> z) {
  return {z.real(), -z.imag()};
}
template <class T>
complex<T> polar(T length, T angle = 0) {
  return {length * ::cos(angle), length * ::sin(angle)};
}
template <class T>
bool isnan(complex<T> z) {
  return z != z;
}

template <class T>
complex<T> exp(complex<T> z) {
  return polar(::exp(z.real()), z.imag());
}
template <class T>
complex<T> log(complex<T> z) {
  return {::log(abs(z)), arg(z)};
}
template <class T>
complex<T> log10(complex<T> z) {
  return log(z) / ::log(T(10));
}

template <class T>
complex<T> sqrt(complex<T> z) {
  if (z == T(0)) return {0, z.imag()};
  const T larger = ::sqrt(abs(z) / 2 + ::fabs(z.real()) / 2), smaller = ::fabs(z.imag()) / (2 * larger);
  return z.real() >= 0 ? complex<T>(larger, ::copysign(smaller, z.imag()))
                       : complex<T>(smaller, ::copysign(larger, z.imag()));
}

template <class T, class U>
complex<T> pow(complex<T> z, U exponent) {
  const complex<T> power(exponent);
  return power == T(0) ? complex<T>(1) : z == T(0) ? z : exp(power * log(z));
}

template <class T>
complex<T> sinh(complex<T> z) {
  return {::sinh(z.real()) * ::cos(z.imag()), ::cosh(z.real()) * ::sin(z.imag())};
}
template <class T>
complex<T> cosh(complex<T> z) {
  return {::cosh(z.real()) * ::cos(z.imag()), ::sinh(z.real()) * ::sin(z.imag())};
}
template <class T>
complex<T> tanh(complex<T> z) {
  return ::fabs(z.real()) > 40 ? complex<T>(::copysign(T(1), z.real())) : sinh(z) / cosh(z);
}
template <class T>
complex<T> sin(complex<T> z) {
  return complex<T>(0, -1) * sinh(complex<T>(-z.imag(), z.real()));
}
template <class T>
complex<T> cos(complex<T> z) {
  return cosh(complex<T>(-z.imag(), z.real()));
}
template <class T>
complex<T> tan(complex<T> z) {
  return complex<T>(0, -1) * tanh(complex<T>(-z.imag(), z.real()));
}

}  // namespace thrust

using thrust::complex;
using thrust::polar;
