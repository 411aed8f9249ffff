//! The attributes of an LLVM function, call or attribute group that bear on threads.

use cyclens_syntax::llvm::{Attribute, AttributeKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ThreadAttributes {
    pub is_convergent: bool,
    /// `nodivergencesource`.
    pub is_no_source: bool,
    /// Its work-groups have one thread.
    pub has_one_lane: bool,
    /// The most threads that its work-groups may have.
    pub most_threads: Option<u32>,
    /// From its processor, and from its features, which overrule that.
    pub(super) wave_32: [Option<bool>; 2],
    /// It names a group that is not there.
    pub is_incomplete: bool,
}

impl ThreadAttributes {
    /// Those of a header that cannot be read.
    pub const UNKNOWN: ThreadAttributes = ThreadAttributes {
        is_convergent: false,
        is_no_source: false,
        has_one_lane: false,
        most_threads: None,
        wave_32: [None; 2],
        is_incomplete: true,
    };

    /// `group` gives those of a `#0`.
    pub fn read<'a>(
        attributes: impl Iterator<Item = Attribute<'a>>,
        group: impl Fn(Attribute) -> Option<ThreadAttributes>,
    ) -> ThreadAttributes {
        let mut all = ThreadAttributes::default();
        for attribute in attributes {
            let value = attribute.value.unwrap_or_default().trim_matches('"');
            match attribute.name {
                _ if attribute.kind == AttributeKind::Group => all.take_in(group(attribute).unwrap_or(Self::UNKNOWN)),
                "convergent" => all.is_convergent = true,
                "nodivergencesource" => all.is_no_source = true,
                "\"amdgpu-flat-work-group-size\"" => {
                    all.has_one_lane = value == "1,1";
                    all.most_threads = value.split_once(',').and_then(|(_, most)| most.parse().ok());
                }
                "\"nvvm.maxntid\"" | "\"nvvm.reqntid\"" => {
                    all.most_threads = value.split(',').try_fold(1u32, |all, size| all.checked_mul(size.parse().ok()?));
                }
                // The tenth generation and later have four digits.
                "\"target-cpu\"" => all.wave_32[0] = Some(value.starts_with("gfx1")),
                "\"target-features\"" if value.contains("+wavefrontsize") => {
                    all.wave_32[1] = Some(value.contains("+wavefrontsize32"));
                }
                _ => {}
            }
        }
        all
    }

    fn take_in(&mut self, other: ThreadAttributes) {
        self.is_convergent |= other.is_convergent;
        self.is_no_source |= other.is_no_source;
        self.is_incomplete |= other.is_incomplete;
        self.has_one_lane |= other.has_one_lane;
        self.most_threads = other.most_threads.or(self.most_threads);
        self.wave_32 = [0, 1].map(|index| other.wave_32[index].or(self.wave_32[index]));
    }

    pub(super) fn wave_size(self) -> u32 {
        if self.wave_32[1].or(self.wave_32[0]) == Some(true) { 32 } else { 64 }
    }
}
