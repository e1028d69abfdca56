//! Launches that an srt-slurm recipe describes.
