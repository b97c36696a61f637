"""Timings and peak memory, for Linux on a quiet machine: python -m benchmarks DATA [JOB...]"""
