//! What a module is compiled for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Cpu,
    Amdgpu,
    Nvptx,
    Spirv,
    Dxil,
    /// Another GPU, or MLIR that does not say which.
    OtherGpu,
}

impl Target {
    pub fn of_triple(triple: &str) -> Target {
        const ARCHITECTURES: [(&str, Target); 7] = [
            ("amdgcn", Target::Amdgpu),
            ("amdgpu", Target::Amdgpu),
            ("nvptx", Target::Nvptx),
            ("spir", Target::Spirv),
            ("dxil", Target::Dxil),
            ("r600", Target::OtherGpu),
            ("air64", Target::OtherGpu),
        ];
        ARCHITECTURES.iter().find(|(start, _)| triple.starts_with(start)).map_or(Target::Cpu, |&(_, target)| target)
    }

    /// The one that an intrinsic, an MLIR op or a calling convention belongs to.
    pub(super) fn of_name(name: &str) -> Option<Target> {
        let name = name.strip_prefix("llvm.").unwrap_or(name);
        match name.split_once('.').map_or(name, |(family, _)| family) {
            "amdgcn" | "rocdl" | "amdgpu" | "amdgpu_kernel" => Some(Target::Amdgpu),
            "nvvm" | "ptx_kernel" => Some(Target::Nvptx),
            "spv" | "spir_kernel" => Some(Target::Spirv),
            "dx" => Some(Target::Dxil),
            _ => None,
        }
    }

    pub fn is_gpu(self) -> bool {
        self != Target::Cpu
    }
}
