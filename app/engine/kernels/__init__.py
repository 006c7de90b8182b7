"""What every kernel builds on: the compiler, machine intrinsics and lookup tables."""
