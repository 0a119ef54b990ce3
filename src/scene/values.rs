//! The small values of a scene file, in each of the ways that people write them.

use std::fmt;
use std::marker::PhantomData;

use glam::{DMat3, DVec3, EulerRot, Vec3};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A value whose numbers can be held to a range.
pub trait Numbers {
    fn numbers(&self) -> Vec<f64>;
}

macro_rules! numbers {
    ($($type:ty: $numbers:expr;)*) => {$(
        impl Numbers for $type {
            fn numbers(&self) -> Vec<f64> {
                let numbers: fn(&Self) -> Vec<f64> = $numbers;
                numbers(self)
            }
        }
    )*};
}

numbers! {
    f64: |number| vec![*number];
    u32: |number| vec![f64::from(*number)];
    Span: |span| vec![span.0, span.1];
    Vector: |vector| vector.0.to_array().into();
    Rotation: |rotation| rotation.0.to_array().into();
    Scale: |scale| scale.0.abs().to_array().into();
    Vec<(f64, f64)>: |points| points.iter().flat_map(|point| [point.0, point.1]).collect();
    Curve<f64>: |curve| curve.0.iter().map(|key| key.1).collect();
}

impl<T: Numbers> Numbers for Option<T> {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(T::numbers).collect()
    }
}

/// One value, or a list in round or square brackets.
enum OneOrList<One, Item> {
    One(One),
    List(Vec<Item>),
}

impl<'de, One: Deserialize<'de>, Item: Deserialize<'de>> Deserialize<'de> for OneOrList<One, Item> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrListVisitor(PhantomData))
    }
}

struct OneOrListVisitor<One, Item>(PhantomData<(One, Item)>);

impl<'de, One: Deserialize<'de>, Item: Deserialize<'de>> Visitor<'de> for OneOrListVisitor<One, Item> {
    type Value = OneOrList<One, Item>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, or a list in brackets")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        One::deserialize(number.into_deserializer()).map(OneOrList::One)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        One::deserialize(text.into_deserializer()).map(OneOrList::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(OneOrList::List)
    }
}

/// Serde for three numbers. `$from_one` says what a single number stands for.
macro_rules! triple {
    ($type:ident, $from_one:expr, $expected:literal) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.to_array().serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let from_one: fn(f64) -> Option<DVec3> = $from_one;
                let parts = match OneOrList::<f64, f64>::deserialize(deserializer)? {
                    OneOrList::One(number) => from_one(number),
                    OneOrList::List(parts) => parts.try_into().ok().map(DVec3::from_array),
                };
                parts.map(Self).ok_or_else(|| Error::custom($expected))
            }
        }
    };
}

/// `(x, y, z)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector(pub DVec3);

/// One factor, or one for each axis. A negative factor mirrors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub DVec3);

/// Degrees about X, then Y, then Z; or one number, about Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rotation(pub DVec3);

impl Rotation {
    /// This rotation, followed by `degrees` about the vertical.
    pub fn spun(self, degrees: f64) -> DMat3 {
        let [x, y, z] = self.0.to_array().map(f64::to_radians);
        DMat3::from_rotation_y(degrees.to_radians()) * DMat3::from_euler(EulerRot::XYZEx, x, y, z)
    }
}

triple!(Vector, |_| None, "expected three numbers, such as (0, 1.5, 0)");
triple!(Scale, |factor| Some(DVec3::splat(factor)), "expected one factor, or three");
triple!(Rotation, |degrees| Some(DVec3::Y * degrees), "expected one angle, or three");

/// `(from, to)`, or one number for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Span(pub f64, pub f64);

impl std::ops::Add<f64> for Span {
    type Output = Self;

    fn add(self, shift: f64) -> Self {
        Self(self.0 + shift, self.1 + shift)
    }
}

impl Span {
    pub fn length(self) -> f64 {
        self.1 - self.0
    }

    pub fn middle(self) -> f64 {
        self.0.midpoint(self.1)
    }

    pub fn to_vec2(self) -> glam::Vec2 {
        glam::dvec2(self.0, self.1).as_vec2()
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match OneOrList::<f64, f64>::deserialize(deserializer)? {
            OneOrList::One(both) => Ok(Self(both, both)),
            OneOrList::List(ends) => match ends[..] {
                [from, to] if from <= to => Ok(Self(from, to)),
                _ => Err(Error::custom("expected one number, or two with the smaller first")),
            },
        }
    }
}

/// `"#rrggbb"`, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub u32);

impl Color {
    pub const WHITE: Self = Self(0xffffff);

    pub fn from_linear(linear: Vec3) -> Self {
        let encode =
            |level: f32| if level <= 0.003_130_8 { 12.92 * level } else { 1.055 * level.powf(1.0 / 2.4) - 0.055 };
        let [red, green, blue] = linear.to_array().map(|level| (255.0 * encode(level)).round() as u8);
        Self(u32::from_be_bytes([0, red, green, blue]))
    }

    pub fn linear(self) -> Vec3 {
        let [_, red, green, blue] = self.0.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Vec3::new(red, green, blue).map(decode_srgb)
    }
}

/// IEC 61966-2-1.
pub fn decode_srgb(level: f32) -> f32 {
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        value.map(Self).ok_or_else(|| format!("expected a colour such as \"#d0edda\", not {text:?}"))
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        format!("#{:06x}", color.0)
    }
}

/// `[(at, value), ...]`, joined by straight lines and level beyond its ends; or one value throughout.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Curve<T>(pub Vec<(f64, T)>);

impl<T: Copy> Curve<T> {
    pub fn constant(value: T) -> Self {
        Self(vec![(0.0, value)])
    }

    /// The keys on either side of `at`, and how far it is from the first to the second.
    fn around(&self, at: f64) -> (T, T, f64) {
        let next = self.0.partition_point(|key| key.0 <= at);
        let (from, to) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        (from.1, to.1, if to.0 > from.0 { (at - from.0) / (to.0 - from.0) } else { 0.0 })
    }
}

impl Curve<f64> {
    /// From 0 to 1.
    pub fn mean(&self) -> f64 {
        const SAMPLES: u32 = 32;
        (0..SAMPLES).map(|index| self.at((f64::from(index) + 0.5) / f64::from(SAMPLES))).sum::<f64>()
            / f64::from(SAMPLES)
    }

    pub fn peak(&self) -> f64 {
        self.0.iter().map(|key| key.1).fold(f64::MIN, f64::max)
    }

    pub fn at(&self, at: f64) -> f64 {
        let (from, to, share) = self.around(at);
        from + (to - from) * share
    }
}

impl Curve<Color> {
    /// Mixed as light, in linear RGB.
    pub fn at(&self, at: f64) -> Vec3 {
        let (from, to, share) = self.around(at);
        from.linear().lerp(to.linear(), share as f32)
    }
}

impl<'de, T: Copy + Deserialize<'de>> Deserialize<'de> for Curve<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match OneOrList::<T, (f64, T)>::deserialize(deserializer)? {
            OneOrList::One(value) => Ok(Self::constant(value)),
            OneOrList::List(keys) if keys.is_empty() => Err(Error::custom("a curve needs at least one key")),
            OneOrList::List(keys)
                if keys.iter().all(|key| key.0.is_finite()) && keys.is_sorted_by(|a, b| a.0 < b.0) =>
            {
                Ok(Self(keys))
            }
            OneOrList::List(_) => Err(Error::custom("the keys of a curve must be in rising order")),
        }
    }
}
