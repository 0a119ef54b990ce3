//! The curves of a scene file, which give a number or a colour over a particle's life or over time.

use std::fmt;
use std::marker::PhantomData;

use glam::Vec3;
use serde::de::value::{SeqAccessDeserializer, SeqDeserializer};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Color;
use super::values::OneOrList;

/// A piecewise linear curve, written `[(position, value), ...]`, or as one value for a constant. It has at least one
/// key, its keys are in rising order, and it is level beyond its ends.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Curve<T>(pub Vec<(f64, T)>);

/// The two keys on either side of a position on a curve.
struct Segment<T> {
    from: T,
    to: T,
    /// How far the position is from the first key to the second, from 0 to 1.
    share: f64,
}

impl<T: Copy> Curve<T> {
    /// A curve that has this value everywhere.
    pub fn constant(value: T) -> Self {
        Self(vec![(0.0, value)])
    }

    /// Beyond the curve's ends, both keys of the segment are the nearest one.
    fn segment_at(&self, position: f64) -> Segment<T> {
        let next = self.0.partition_point(|&(key_position, _)| key_position <= position);
        let (start, from) = self.0[next.saturating_sub(1)];
        let (end, to) = self.0[next.min(self.0.len() - 1)];
        let share = if end > start { (position - start) / (end - start) } else { 0.0 };
        Segment { from, to, share }
    }
}

impl Curve<f64> {
    /// The curve's mean value between the positions 0 and 1, by the midpoint rule.
    pub fn mean(&self) -> f64 {
        const SAMPLES: u32 = 32;
        let positions = (0..SAMPLES).map(|index| (f64::from(index) + 0.5) / f64::from(SAMPLES));
        let sum: f64 = positions.map(|position| self.at(position)).sum();
        sum / f64::from(SAMPLES)
    }

    /// The curve's greatest value.
    pub fn peak(&self) -> f64 {
        self.0.iter().map(|&(_, value)| value).fold(f64::MIN, f64::max)
    }

    /// The curve's value at `position`.
    pub fn at(&self, position: f64) -> f64 {
        let Segment { from, to, share } = self.segment_at(position);
        from + (to - from) * share
    }
}

impl Curve<Color> {
    /// The colour at `position`, in linear RGB. The keys are mixed as light is, after they are decoded.
    pub fn at(&self, position: f64) -> Vec3 {
        let Segment { from, to, share } = self.segment_at(position);
        from.linear().lerp(to.linear(), share as f32)
    }
}

impl<'de, T: Copy + Deserialize<'de>> Deserialize<'de> for Curve<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match OneOrList::<T, CurveItem<T>>::deserialize(deserializer)? {
            OneOrList::One(value) => return Ok(Self::constant(value)),
            OneOrList::List(items) => items,
        };
        let mut keys = Vec::new();
        let mut numbers = Vec::new();
        for item in items {
            match item {
                CurveItem::Key(key) => keys.push(key),
                CurveItem::Number(number) => numbers.push(number),
            }
        }
        if !numbers.is_empty() {
            let constant = T::deserialize(SeqDeserializer::<_, D::Error>::new(numbers.into_iter()));
            return match constant {
                Ok(value) if keys.is_empty() => Ok(Self::constant(value)),
                _ => Err(Error::custom("expected one value, or keys in the form [(position, value), ...]")),
            };
        }

        let positions = || keys.iter().map(|&(position, _)| position);
        if keys.is_empty() {
            Err(Error::custom("a curve needs at least one key"))
        } else if positions().all(f64::is_finite) && positions().is_sorted_by(|a, b| a < b) {
            Ok(Self(keys))
        } else {
            Err(Error::custom("the keys of a curve must be in rising order"))
        }
    }
}

/// One item of the list that a curve is written as.
enum CurveItem<T> {
    Key((f64, T)),
    /// The list is no list of keys but one constant value, such as a colour's three numbers.
    Number(f64),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for CurveItem<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CurveItemVisitor(PhantomData))
    }
}

struct CurveItemVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for CurveItemVisitor<T> {
    type Value = CurveItem<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key in the form (position, value)")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        Ok(CurveItem::Number(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Self::Value, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(parts)).map(CurveItem::Key)
    }
}
