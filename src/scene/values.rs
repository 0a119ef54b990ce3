//! The vectors, scales, rotations and ranges of a scene file, in each of the ways that people write them.

use std::fmt;
use std::marker::PhantomData;

use glam::{DMat3, DVec3, EulerRot};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One value, or a list in round or square brackets.
pub(super) enum OneOrList<One, Item> {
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

/// Implements serde's traits for a wrapper of three numbers.
///
/// `from_one` says what a single number stands for, if anything, and `expected` is the error for any other spelling.
macro_rules! serde_as_triple {
    ($type:ident, from_one: $from_one:expr, expected: $expected:literal) => {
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

/// A point or a direction, written `(x, y, z)` or `[x, y, z]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector(pub DVec3);

/// A scale, written as one factor or as one for each axis. A negative factor mirrors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub DVec3);

/// A rotation, written as degrees about X, then Y, then Z, or as one angle about Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rotation(pub DVec3);

impl Rotation {
    /// The matrix of this rotation, followed by `degrees` about the vertical.
    pub fn spun(self, degrees: f64) -> DMat3 {
        let [x, y, z] = self.0.to_array().map(f64::to_radians);
        DMat3::from_rotation_y(degrees.to_radians()) * DMat3::from_euler(EulerRot::XYZEx, x, y, z)
    }
}

serde_as_triple!(Vector, from_one: |_| None, expected: "expected three numbers, such as (0, 1.5, 0)");
serde_as_triple!(Scale, from_one: |factor| Some(DVec3::splat(factor)), expected: "expected one factor, or three");
serde_as_triple!(Rotation, from_one: |degrees| Some(DVec3::Y * degrees), expected: "expected one angle, or three");

/// A range, written `(from, to)`, or as one number for both ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Span(pub f64, pub f64);

impl std::ops::Add<f64> for Span {
    type Output = Self;

    fn add(self, shift: f64) -> Self {
        Self(self.0 + shift, self.1 + shift)
    }
}

impl Span {
    /// The distance from one end to the other.
    pub fn length(self) -> f64 {
        self.1 - self.0
    }

    /// The number halfway between the ends.
    pub fn middle(self) -> f64 {
        self.0.midpoint(self.1)
    }

    /// The two ends in single precision, for a shader.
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
