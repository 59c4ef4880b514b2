//! When a diagonal step is allowed.

use std::{fmt, str::FromStr, sync::LazyLock};

use super::{
    direction::{Around, Dir, DirSet},
    parse::ParseError,
};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// When a unit may step diagonally. The *sides* of a step are the two cells it passes between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "reflect", derive(Reflect), type_path = "gbfs_core")]
#[cfg_attr(feature = "reflect", reflect(Clone, Debug, PartialEq, Serialize, Deserialize))]
pub enum Diagonals {
    /// Four directions only.
    Never,
    /// Both sides must be open, so no corner is ever cut.
    #[default]
    Strict,
    /// One side must be open: a unit may cut a corner, but not squeeze between two walls.
    OneSideFree,
    /// The sides don't matter.
    Always,
}

impl Diagonals {
    /// Every rule, from the strictest.
    pub const ALL: &[Self] = &[Self::Never, Self::Strict, Self::OneSideFree, Self::Always];

    /// Whether a diagonal step may pass between two cells, given whether each is open.
    #[inline]
    pub(crate) fn passes(self, one_open: bool, other_open: bool) -> bool {
        match self {
            Self::Never => false,
            Self::Strict => one_open & other_open,
            Self::OneSideFree => one_open | other_open,
            Self::Always => true,
        }
    }

    #[inline]
    pub(crate) fn cuts_corners(self) -> bool {
        matches!(self, Self::OneSideFree | Self::Always)
    }

    /// The directions in which a unit may leave the middle of a block.
    #[inline]
    pub(crate) fn exits(self, around: Around) -> DirSet {
        static TABLE: LazyLock<[[DirSet; Around::COUNT]; 4]> = LazyLock::new(|| {
            std::array::from_fn(|rule| {
                std::array::from_fn(|walls| {
                    let around = Around(walls as u16);
                    DirSet::ALL.filter(|&dir| Diagonals::ALL[rule].allows(around, dir)).collect()
                })
            })
        });
        TABLE[self as usize][around.index()]
    }

    fn allows(self, around: Around, dir: Dir) -> bool {
        let side = |turn| around.is_open(dir.turned(turn));
        around.is_open(dir) && (!dir.is_diagonal() || self.passes(side(-1), side(1)))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Strict => "strict",
            Self::OneSideFree => "one",
            Self::Always => "always",
        }
    }
}

impl fmt::Display for Diagonals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Diagonals {
    type Err = ParseError;

    /// Reads `never`, `strict`, `one` or `always`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let named = Self::ALL.iter().find(|rule| rule.name() == text);
        named.copied().ok_or_else(|| ParseError::new(text, "never, strict, one or always"))
    }
}
