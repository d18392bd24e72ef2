//! Ragged and pitched 2D arrays for NVIDIA GPUs.
