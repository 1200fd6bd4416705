"""Efficient binocular codes: sum and difference channels, and filters learnt by ICA."""

from stereolive.coding.channels import Channels, sum_and_difference
from stereolive.coding.filters import BinocularFilters, TooPlainError, learn_filters

__all__ = ["BinocularFilters", "Channels", "TooPlainError", "learn_filters", "sum_and_difference"]
