//! The values of a scene file whose numbers have limits.

use std::fmt;

use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Curve, Rotation, Scale, Span, Vector};

/// A value whose numbers `limits` can hold to a range.
pub(super) trait Numbers: DeserializeOwned {
    /// The numbers that must each be in the range.
    fn numbers(&self) -> Vec<f64>;

    /// Reads the value. A type replaces this if a scene file may spell it in more ways than its `Deserialize` takes.
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::deserialize(from)
    }
}

impl Numbers for f64 {
    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl Numbers for u32 {
    fn numbers(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }

    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(WholeNumberVisitor)
    }
}

/// Reads a whole number, which may be written `1000`, `1000.0` or `1e3`.
struct WholeNumberVisitor;

impl Visitor<'_> for WholeNumberVisitor {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u32, E> {
        let whole = number as u32;
        if f64::from(whole) != number {
            return Err(E::custom(format!("{number} is not a whole number from 0 to {}", u32::MAX)));
        }
        Ok(whole)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<u32, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u32, E> {
        self.visit_f64(number as f64)
    }
}

impl Numbers for Span {
    fn numbers(&self) -> Vec<f64> {
        vec![self.0, self.1]
    }
}

impl Numbers for Vector {
    fn numbers(&self) -> Vec<f64> {
        self.0.to_array().into()
    }
}

impl Numbers for Rotation {
    fn numbers(&self) -> Vec<f64> {
        self.0.to_array().into()
    }
}

impl Numbers for Scale {
    fn numbers(&self) -> Vec<f64> {
        // A negative factor mirrors, so only its size is limited.
        self.0.abs().to_array().into()
    }
}

impl Numbers for Vec<(f64, f64)> {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(|&(x, y)| [x, y]).collect()
    }
}

impl Numbers for Curve<f64> {
    fn numbers(&self) -> Vec<f64> {
        self.0.iter().map(|&(_, value)| value).collect()
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn numbers(&self) -> Vec<f64> {
        self.as_ref().map_or(Vec::new(), T::numbers)
    }

    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(transparent, bound = "T: Numbers")]
        struct Inner<T> {
            #[serde(deserialize_with = "T::read")]
            value: T,
        }
        Ok(Option::<Inner<T>>::deserialize(from)?.map(|inner| inner.value))
    }
}
