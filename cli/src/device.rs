//! The `--device` flag.

use std::str::FromStr;

use serrate::Device;

#[derive(Clone, Copy, Default)]
pub enum Choice {
    #[default]
    Auto,
    Cpu,
    Cuda(usize),
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            _ => {
                text.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()).map(Self::Cuda)
            }
        }
        .ok_or("expected auto, cpu, cuda or cuda:N")
    }
}

impl Choice {
    pub fn open(self) -> serrate::Result<Device> {
        match self {
            Self::Auto => Device::best(),
            Self::Cpu => Ok(Device::cpu()),
            Self::Cuda(ordinal) => Device::cuda(ordinal),
        }
    }
}

/// Why the command is on the CPU, if it is.
pub fn why_cpu(device: &Device) -> Option<String> {
    let reason =
        device.fallback().map_or("--device asks for it".into(), |reason| reason.to_string());
    (!device.is_cuda()).then_some(reason)
}
