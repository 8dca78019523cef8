/* Made by tools/fit_polynomials.py. Each error is what the approximation adds to the relative
 * error of the function that it serves; the turn_ series give absolute errors. */
#pragma once

#if PRECISION == 32

/* (e^x - 1) / x on [-0.3487, 0.3487]; error 2^-23.3. */
static inline real
exp_series(real x)
{
   real p = 0x1.0fa434p-7;
   p = mad(p, x, 0x1.574026p-5);
   p = mad(p, x, 0x1.555a8ap-3);
   p = mad(p, x, 0x1.fffdb8p-2);
   p = mad(p, x, 0x1.fffff6p-1);
   return p;
}

/* (2^x - 1) / x on [-0.503, 0.503]; error 2^-23.1. */
static inline real
exp2_series(real x)
{
   real p = 0x1.5bb4f6p-10;
   p = mad(p, x, 0x1.3cefe8p-7);
   p = mad(p, x, 0x1.c6b77cp-5);
   p = mad(p, x, 0x1.ebf9aep-3);
   p = mad(p, x, 0x1.62e428p-1);
   return p;
}

/* (10^x - 1) / x on [-0.1514, 0.1514]; error 2^-23.3. */
static inline real
exp10_series(real x)
{
   real p = 0x1.12b9p-1;
   p = mad(p, x, 0x1.2d8688p+0);
   p = mad(p, x, 0x1.047452p+1);
   p = mad(p, x, 0x1.5350cap+1);
   p = mad(p, x, 0x1.26bb16p+1);
   return p;
}

/* (e^x - 1 - x) / x^2 on [-0.347, 0.347]; error 2^-25.8. */
static inline real
expm1_series(real x)
{
   real p = 0x1.6bebf4p-10;
   p = mad(p, x, 0x1.122818p-7);
   p = mad(p, x, 0x1.555674p-5);
   p = mad(p, x, 0x1.5554bp-3);
   p = mad(p, x, 0x1.fffffep-2);
   return p;
}

/* (sinh(r) - r) / r^3 of x = r^2 on [0, 0.1204]; error 2^-31.0. */
static inline real
sinh_series(real x)
{
   real p = 0x1.a1705p-13;
   p = mad(p, x, 0x1.1110b2p-7);
   p = mad(p, x, 0x1.555556p-3);
   return p;
}

/* (cosh(r) - 1) / r^2 of x = r^2 on [0, 0.1204]; error 2^-30.0. */
static inline real
cosh_series(real x)
{
   real p = 0x1.6d9714p-10;
   p = mad(p, x, 0x1.55548p-5);
   p = mad(p, x, 0x1p-1);
   return p;
}

/* (log(1 + x) - x) / x^2 on [-0.25, 0.5]; error 2^-24.8. */
static inline real
log1p_series(real x)
{
   real p = 0x1.bb70e4p-5;
   p = mad(p, x, -0x1.ee45e8p-4);
   p = mad(p, x, 0x1.32decp-3);
   p = mad(p, x, -0x1.588812p-3);
   p = mad(p, x, 0x1.99217p-3);
   p = mad(p, x, -0x1.ffdd9ep-3);
   p = mad(p, x, 0x1.5555e6p-2);
   p = mad(p, x, -0x1.000014p-1);
   return p;
}

/* (atanh(r) - r) / r^3 of x = r^2 on [0, 0.04]; error 2^-28.2. */
static inline real
atanh_series(real x)
{
   real p = 0x1.36e07p-3;
   p = mad(p, x, 0x1.992b44p-3);
   p = mad(p, x, 0x1.5555b4p-2);
   return p;
}

/* (sin(r) - r) / r^3 of x = r^2 on [0, 2.512]; error 2^-26.9. */
static inline real
wide_sin_series(real x)
{
   real p = 0x1.5d93eap-19;
   p = mad(p, x, -0x1.9f6e02p-13);
   p = mad(p, x, 0x1.110edp-7);
   p = mad(p, x, -0x1.55554cp-3);
   return p;
}

/* (sin(r) - r) / r^3 of x = r^2 on [0, 0.64]; error 2^-26.8. */
static inline real
sin_series(real x)
{
   real p = -0x1.99025p-13;
   p = mad(p, x, 0x1.11067ap-7);
   p = mad(p, x, -0x1.555544p-3);
   return p;
}

/* (cos(r) - 1) / r^2 of x = r^2 on [0, 0.64]; error 2^-28.5. */
static inline real
cos_series(real x)
{
   real p = 0x1.98d27cp-16;
   p = mad(p, x, -0x1.6c06cap-10);
   p = mad(p, x, 0x1.55553ap-5);
   p = mad(p, x, -0x1p-1);
   return p;
}

/* (atan(r) - r) / r^3 of x = r^2 on [0, 1]; error 2^-25.4. */
static inline real
atan_series(real x)
{
   real p = 0x1.7e9efp-9;
   p = mad(p, x, -0x1.0c1476p-6);
   p = mad(p, x, 0x1.61ec56p-5);
   p = mad(p, x, -0x1.355006p-4);
   p = mad(p, x, 0x1.b4de64p-4);
   p = mad(p, x, -0x1.230a8ep-3);
   p = mad(p, x, 0x1.9978ecp-3);
   p = mad(p, x, -0x1.5554dcp-2);
   return p;
}

/* (asin(r) - r) / r^3 of x = r^2 on [0, 0.25]; error 2^-27.3. */
static inline real
asin_series(real x)
{
   real p = 0x1.596d24p-5;
   p = mad(p, x, 0x1.8c2846p-6);
   p = mad(p, x, 0x1.747e48p-5);
   p = mad(p, x, 0x1.3301e4p-4);
   p = mad(p, x, 0x1.5555c8p-3);
   return p;
}

/* erf(r) / r of x = r^2 on [0, 14.44]; error 2^-22.1. */
static inline real
erf_ratio(real x)
{
   real p = 0x1.1c92fcp-12;
   p = mad(p, x, 0x1.e90104p-8);
   p = mad(p, x, 0x1.054cep-4);
   p = mad(p, x, 0x1.283fap-2);
   p = mad(p, x, 0x1.20dd72p+0);
   real q = 0x1.10164ap-16;
   q = mad(q, x, 0x1.ecd7p-10);
   q = mad(q, x, 0x1.6f94dep-6);
   q = mad(q, x, 0x1.39a142p-3);
   q = mad(q, x, 0x1.2def6cp-1);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

/* erfc(x) e^(x^2) on [0, 10.1]; error 2^-21.1. */
static inline real
erfc_ratio(real x)
{
   real p = 0x1.88c842p-4;
   p = mad(p, x, 0x1.e83e42p-2);
   p = mad(p, x, 0x1.05bb18p+0);
   p = mad(p, x, 0x1p+0);
   real q = 0x1.5c229p-3;
   q = mad(q, x, 0x1.b06672p-1);
   q = mad(q, x, 0x1.e766aep+0);
   q = mad(q, x, 0x1.134baap+1);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

/* gamma(w) / (w / e)^(w - 1/2) of x = 1 / w on [0, 1]; error 2^-26.0. */
static inline real
gamma_ratio(real x)
{
   real p = 0x1.2a7d2cp-4;
   p = mad(p, x, 0x1.705a38p-1);
   p = mad(p, x, 0x1.5d1fd8p+0);
   p = mad(p, x, 0x1.853574p+0);
   real q = 0x1.d320e6p-7;
   q = mad(q, x, 0x1.9b942p-2);
   q = mad(q, x, 0x1.a09a44p-1);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

/* sin(2 pi r) / r of x = r^2 on [0, 0.25]; error 2^-17.3. */
static inline real
turn_sin_series(real x)
{
   real p = 0x1.063fe4p+5;
   p = mad(p, x, -0x1.29e96p+6);
   p = mad(p, x, 0x1.45779ap+6);
   p = mad(p, x, -0x1.4aa654p+5);
   p = mad(p, x, 0x1.921d96p+2);
   return p;
}

/* (cos(2 pi r) - 1) / r^2 of x = r^2 on [0, 0.25]; error 2^-19.9. */
static inline real
turn_cos_series(real x)
{
   real p = -0x1.529c6ep+4;
   p = mad(p, x, 0x1.d6d2dp+5);
   p = mad(p, x, -0x1.5525d4p+6);
   p = mad(p, x, 0x1.03b89ep+6);
   p = mad(p, x, -0x1.3bd326p+4);
   return p;
}

#else

/* (e^x - 1) / x on [-0.3487, 0.3487]; error 2^-55.7. */
static inline real
exp_series(real x)
{
   real square = x * x;
   real odd = 0x1.28b2096790613p-22;
   odd = mad(odd, square, 0x1.a01994c7bf03dp-16);
   odd = mad(odd, square, 0x1.6c16c18647a15p-10);
   odd = mad(odd, square, 0x1.555555554fd77p-5);
   odd = mad(odd, square, 0x1.000000000000cp-1);
   real even = 0x1.ad562638710f7p-26;
   even = mad(even, square, 0x1.71df4f6b066a2p-19);
   even = mad(even, square, 0x1.a01a010c8dde4p-13);
   even = mad(even, square, 0x1.1111111131042p-7);
   even = mad(even, square, 0x1.55555555554a9p-3);
   return mad(mad(even, x, odd), x, 0x1p+0);
}

/* (2^x - 1) / x on [-0.503, 0.503]; error 2^-54.6. */
static inline real
exp2_series(real x)
{
   real square = x * x;
   real odd = 0x1.e61f4a5072b35p-28;
   odd = mad(odd, square, 0x1.62bfc56e6587ep-20);
   odd = mad(odd, square, 0x1.4309130fa9537p-13);
   odd = mad(odd, square, 0x1.3b2ab6fb9fd56p-7);
   odd = mad(odd, square, 0x1.ebfbdff82c5a6p-3);
   real even = 0x1.e797ed71666d6p-32;
   even = mad(even, square, 0x1.b52684b57b983p-24);
   even = mad(even, square, 0x1.ffcbfba3100e8p-17);
   even = mad(even, square, 0x1.5d87fe78cf586p-10);
   even = mad(even, square, 0x1.c6b08d7049fdap-5);
   return mad(mad(even, x, odd), x, 0x1.62e42fefa39efp-1);
}

/* (10^x - 1) / x on [-0.1514, 0.1514]; error 2^-54.4. */
static inline real
exp10_series(real x)
{
   real square = x * x;
   real odd = 0x1.2f76e6be948b9p-10;
   odd = mad(odd, square, 0x1.41165c6211308p-6);
   odd = mad(odd, square, 0x1.a7ed70a2fb604p-3);
   odd = mad(odd, square, 0x1.2bd7609fd4b95p+0);
   odd = mad(odd, square, 0x1.53524c73cea78p+1);
   real even = 0x1.f991ac210b468p-13;
   even = mad(even, square, 0x1.4898ba8761533p-8);
   even = mad(even, square, 0x1.16e4df604eb48p-4);
   even = mad(even, square, 0x1.1429ffd1f5273p-1);
   even = mad(even, square, 0x1.0470591de2c21p+1);
   return mad(mad(even, x, odd), x, 0x1.26bb1bbb55516p+1);
}

/* (e^x - 1 - x) / x^2 on [-0.347, 0.347]; error 2^-54.9. */
static inline real
expm1_series(real x)
{
   real square = x * x;
   real odd = 0x1.ae6a43b7034f3p-26;
   odd = mad(odd, square, 0x1.71de89642471fp-19);
   odd = mad(odd, square, 0x1.a01a017445377p-13);
   odd = mad(odd, square, 0x1.111111111928fp-7);
   odd = mad(odd, square, 0x1.5555555555539p-3);
   real even = 0x1.28a24e4f32af1p-22;
   even = mad(even, square, 0x1.a019a70687229p-16);
   even = mad(even, square, 0x1.6c16c17efbeap-10);
   even = mad(even, square, 0x1.5555555552248p-5);
   return mad(mad(even, x, odd), x, 0x1.0000000000005p-1);
}

/* (sinh(r) - r) / r^3 of x = r^2 on [0, 0.1204]; error 2^-60.9. */
static inline real
sinh_series(real x)
{
   real p = 0x1.af5f1c749b00ep-26;
   p = mad(p, x, 0x1.71ddf825602bep-19);
   p = mad(p, x, 0x1.a01a01aff4652p-13);
   p = mad(p, x, 0x1.111111110f69p-7);
   p = mad(p, x, 0x1.5555555555559p-3);
   return p;
}

/* (cosh(r) - 1) / r^2 of x = r^2 on [0, 0.1204]; error 2^-56.6. */
static inline real
cosh_series(real x)
{
   real p = 0x1.28b071995367p-22;
   p = mad(p, x, 0x1.a019966dbae0dp-16);
   p = mad(p, x, 0x1.6c16c185b3b94p-10);
   p = mad(p, x, 0x1.555555554fff7p-5);
   p = mad(p, x, 0x1.000000000000cp-1);
   return p;
}

/* (atanh(r) - r) / r^3 of x = r^2 on [0, 0.04]; error 2^-55.9. */
static inline real
atanh_series(real x)
{
   real p = 0x1.3ab8c61a2cbb2p-4;
   p = mad(p, x, 0x1.385392df48b9p-4);
   p = mad(p, x, 0x1.7474d8b5b3829p-4);
   p = mad(p, x, 0x1.c71c01a7bc976p-4);
   p = mad(p, x, 0x1.249249b1afa28p-3);
   p = mad(p, x, 0x1.99999998f1769p-3);
   p = mad(p, x, 0x1.5555555555773p-2);
   return p;
}

/* (atanh(r) - r - r^3 / 3) / r^5 of x = r^2 on [0, 0.04]; error 2^-62.1. */
static inline real
atanh_tail_series(real x)
{
   real p = 0x1.19d00939c5bf3p-4;
   p = mad(p, x, 0x1.0e12ee03405f2p-4);
   p = mad(p, x, 0x1.3b30f4d25603dp-4);
   p = mad(p, x, 0x1.745c762698604p-4);
   p = mad(p, x, 0x1.c71c73b572608p-4);
   p = mad(p, x, 0x1.2492492311e98p-3);
   p = mad(p, x, 0x1.999999999a7cep-3);
   return p;
}

/* (sin(r) - r) / r^3 of x = r^2 on [0, 2.471]; error 2^-56.8. */
static inline real
wide_sin_series(real x)
{
   real p = 0x1.882493f02c7b2p-49;
   p = mad(p, x, -0x1.ae42ee89e1877p-41);
   p = mad(p, x, 0x1.6123ca78254bep-33);
   p = mad(p, x, -0x1.ae6454c8a810bp-26);
   p = mad(p, x, 0x1.71de3a5282102p-19);
   p = mad(p, x, -0x1.a01a01a0147edp-13);
   p = mad(p, x, 0x1.11111111110cp-7);
   p = mad(p, x, -0x1.5555555555555p-3);
   return p;
}

/* (sin(r) - r) / r^3 of x = r^2 on [0, 0.64]; error 2^-56.8. */
static inline real
sin_series(real x)
{
   real p = 0x1.5d6d784ccbae1p-33;
   p = mad(p, x, -0x1.ae5de55a7504ap-26);
   p = mad(p, x, 0x1.71de34d419382p-19);
   p = mad(p, x, -0x1.a01a019b565d6p-13);
   p = mad(p, x, 0x1.111111110f2afp-7);
   p = mad(p, x, -0x1.5555555555545p-3);
   return p;
}

/* (cos(r) - 1) / r^2 of x = r^2 on [0, 0.64]; error 2^-57.4. */
static inline real
cos_series(real x)
{
   real p = -0x1.8f4d47ebefb9cp-37;
   p = mad(p, x, 0x1.1ee91b11cabcfp-29);
   p = mad(p, x, -0x1.27e4f6a95defcp-22);
   p = mad(p, x, 0x1.a01a019a629bap-16);
   p = mad(p, x, -0x1.6c16c16c131b2p-10);
   p = mad(p, x, 0x1.5555555555532p-5);
   p = mad(p, x, -0x1p-1);
   return p;
}

/* (atan(r) - r) / r^3 of x = r^2 on [0, 1]; error 2^-53.9. */
static inline real
atan_series(real x)
{
   real square = x * x;
   real odd = 0x1.d3c2ecada1468p-13;
   odd = mad(odd, square, 0x1.f9723cfe5e182p-9);
   odd = mad(odd, square, 0x1.162dc733ff78ep-6);
   odd = mad(odd, square, 0x1.17166018239eep-5);
   odd = mad(odd, square, 0x1.7ee414415c054p-5);
   odd = mad(odd, square, 0x1.e178196bfe035p-5);
   odd = mad(odd, square, 0x1.3b12b2eea9c75p-4);
   odd = mad(odd, square, 0x1.c71c709e1f789p-4);
   odd = mad(odd, square, 0x1.9999999984111p-3);
   real even = -0x1.53ec8a6cd87bfp-16;
   even = mad(even, square, -0x1.312e71a7ed9dap-10);
   even = mad(even, square, -0x1.2cf9d6319da5ep-7);
   even = mad(even, square, -0x1.a7281d683e32bp-6);
   even = mad(even, square, -0x1.4f456a461e343p-5);
   even = mad(even, square, -0x1.ad32c3bfdccfbp-5);
   even = mad(even, square, -0x1.11089d33288acp-4);
   even = mad(even, square, -0x1.745d02317a1d9p-4);
   even = mad(even, square, -0x1.2492491fa2236p-3);
   return mad(mad(even, x, odd), x, -0x1.555555555544cp-2);
}

/* (asin(r) - r) / r^3 of x = r^2 on [0, 0.25]; error 2^-55.8. */
static inline real
asin_series(real x)
{
   real square = x * x;
   real odd = 0x1.056dccab66adap-5;
   odd = mad(odd, square, 0x1.3ff53bfa2aa84p-6);
   odd = mad(odd, square, 0x1.8ec30ba5f1c2fp-7);
   odd = mad(odd, square, 0x1.1c6be1a22fd99p-6);
   odd = mad(odd, square, 0x1.f1c72c38cb05ep-6);
   odd = mad(odd, square, 0x1.333333336e7ep-4);
   real even = -0x1.09d42b256d548p-6;
   even = mad(even, square, 0x1.abceab142023cp-8);
   even = mad(even, square, 0x1.c6fdc080d010bp-7);
   even = mad(even, square, 0x1.6e89f44223f74p-6);
   even = mad(even, square, 0x1.6db6db427b608p-5);
   return mad(mad(even, x, odd), x, 0x1.555555555539p-3);
}

/* erf(r) / r of x = r^2 on [0, 34.81]; error 2^-54.9. */
static inline real
erf_ratio(real x)
{
   real p = 0x1.504214ff58229p-54;
   p = mad(p, x, 0x1.8c1079eee103ap-45);
   p = mad(p, x, 0x1.56eef816d964cp-38);
   p = mad(p, x, 0x1.e213a13659462p-33);
   p = mad(p, x, 0x1.1318b0279af28p-27);
   p = mad(p, x, 0x1.9acad6650b5f1p-23);
   p = mad(p, x, 0x1.1c627541427dep-18);
   p = mad(p, x, 0x1.fc09397350065p-15);
   p = mad(p, x, 0x1.d192412d7de69p-11);
   p = mad(p, x, 0x1.d0eb4fe9824c7p-8);
   p = mad(p, x, 0x1.120fba9d287ccp-4);
   p = mad(p, x, 0x1.c81b10c840df9p-3);
   p = mad(p, x, 0x1.20dd750429b6dp+0);
   real q = 0x1.2a9c48e8aa76ep-60;
   q = mad(q, x, 0x1.505e4bb8f3118p-49);
   q = mad(q, x, 0x1.34177c7f8481ap-41);
   q = mad(q, x, 0x1.2dc7802181567p-35);
   q = mad(q, x, 0x1.7a9ffa49238a6p-30);
   q = mad(q, x, 0x1.5c2e617034d71p-25);
   q = mad(q, x, 0x1.efdd4f356335ep-21);
   q = mad(q, x, 0x1.171fb0fb9be57p-16);
   q = mad(q, x, 0x1.f1d3a073f4323p-13);
   q = mad(q, x, 0x1.5b2556636d718p-9);
   q = mad(q, x, 0x1.6f6b9625545f5p-6);
   q = mad(q, x, 0x1.16ef000ceb636p-3);
   q = mad(q, x, 0x1.0fb84f500b222p-1);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

/* erfc(x) e^(x^2) on [0, 27.3]; error 2^-52.4. */
static inline real
erfc_ratio(real x)
{
   real p = 0x1.05394c7d80213p-14;
   p = mad(p, x, 0x1.36c23da96cad7p-10);
   p = mad(p, x, 0x1.69f12cdaadb17p-7);
   p = mad(p, x, 0x1.0afb74b20ecf7p-4);
   p = mad(p, x, 0x1.10d5ccff8e924p-2);
   p = mad(p, x, 0x1.8f37ad9d0afdcp-1);
   p = mad(p, x, 0x1.a23fcd2740475p+0);
   p = mad(p, x, 0x1.2fc8a9cbadca9p+1);
   p = mad(p, x, 0x1.185b3be42ef8dp+1);
   p = mad(p, x, 0x1p+0);
   real q = 0x1.cf01d601b3286p-14;
   q = mad(q, x, 0x1.13671c3bd7a43p-9);
   q = mad(q, x, 0x1.41aac97ff6993p-6);
   q = mad(q, x, 0x1.dd84528024b19p-4);
   q = mad(q, x, 0x1.ed8e17d5c43ebp-2);
   q = mad(q, x, 0x1.7050f60e74ad4p+0);
   q = mad(q, x, 0x1.8fa71bbf2bdbdp+1);
   q = mad(q, x, 0x1.35ea9d2d199bp+2);
   q = mad(q, x, 0x1.478dabc1d352p+2);
   q = mad(q, x, 0x1.a8c9f66643d2fp+1);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

/* gamma(w) / (w / e)^(w - 1/2) of x = 1 / w on [0, 1]; error 2^-53.9. */
static inline real
gamma_ratio(real x)
{
   real p = 0x1.6483ecf24699dp-5;
   p = mad(p, x, 0x1.405300bff35cdp+0);
   p = mad(p, x, 0x1.2446930564daep+3);
   p = mad(p, x, 0x1.b4771799b21a6p+4);
   p = mad(p, x, 0x1.5fb152e9ef959p+5);
   p = mad(p, x, 0x1.4bd00a564b026p+5);
   p = mad(p, x, 0x1.8523068d081bap+4);
   p = mad(p, x, 0x1.06ff6498669cfp+3);
   p = mad(p, x, 0x1.8535745aa7957p+0);
   real q = 0x1.5882b5b68741ap-8;
   q = mad(q, x, 0x1.c70baf34dd40dp-2);
   q = mad(q, x, 0x1.2b65945984df1p+2);
   q = mad(q, x, 0x1.f56575121ed4cp+3);
   q = mad(q, x, 0x1.ab63e6203de3ap+4);
   q = mad(q, x, 0x1.9f8283791bed7p+4);
   q = mad(q, x, 0x1.f199d94d8a374p+3);
   q = mad(q, x, 0x1.54a320cc642cdp+2);
   q = mad(q, x, 0x1p+0);
   return p / q;
}

#endif
