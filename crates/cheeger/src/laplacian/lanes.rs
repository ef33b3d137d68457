//! Several vectors with the values of one vertex side by side, so that one pass over the edges
//! serves them all and each step is a SIMD instruction.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

/// Single or double precision.
pub trait Real:
    Pod
    + Default
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// The nearest value.
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

/// The values of `L` vectors at one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Lanes<T, const L: usize>(pub [T; L]);

impl<T: Real, const L: usize> Lanes<T, L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self::zeroed()
    }

    /// `n` rows of zeros, whose pages are first touched by the threads that fill them.
    pub fn zeros(n: usize) -> Vec<Self> {
        bytemuck::zeroed_vec(n)
    }

    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; L])
    }

    #[inline(always)]
    pub fn from_fn(entry: impl FnMut(usize) -> T) -> Self {
        Self(from_fn(entry))
    }

    #[inline(always)]
    pub fn cast<U: Real>(self) -> Lanes<U, L> {
        let mut out = Lanes::zero();
        for lane in 0..L {
            out.0[lane] = U::of(self.0[lane].into());
        }
        out
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn total(self) -> T {
        self.0.iter().fold(T::default(), |sum, &value| sum + value)
    }

    /// Combines two rows lane by lane.
    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        for lane in 0..L {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<T: Real, const L: usize> Add for Lanes<T, L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, T::add)
    }
}

impl<T: Real, const L: usize> Sub for Lanes<T, L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, T::sub)
    }
}

impl<T: Real, const L: usize> Mul for Lanes<T, L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, T::mul)
    }
}

impl<T: Real, const L: usize> Mul<T> for Lanes<T, L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        self * Self::splat(factor)
    }
}

impl<T: Real, const L: usize> Neg for Lanes<T, L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::zero() - self
    }
}

impl<T: Real, const L: usize> AddAssign for Lanes<T, L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real, const L: usize> SubAssign for Lanes<T, L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Evaluates `$body` with the constant `$lanes` set to the widest lane count that divides
/// `$width`, which is 1 or a multiple of 4.
macro_rules! with_lanes {
    ($width:expr, $lanes:ident => $body:expr) => {
        with_lanes!($width, $lanes => $body, 16 12 8 4)
    };
    ($width:expr, $lanes:ident => $body:expr, $($count:literal)*) => {
        match $width {
            $(width if width % $count == 0 => {
                const $lanes: usize = $count;
                $body
            })*
            _ => {
                const $lanes: usize = 1;
                $body
            }
        }
    };
}
pub(crate) use with_lanes;
