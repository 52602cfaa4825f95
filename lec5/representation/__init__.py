"""What networks can represent (slides 30 and 33): each claim as a construction, and basis-function units."""

from lec5.representation.approximation import bump_network, staircase_network
from lec5.representation.basis import BasisUnit, PolynomialBasis, fit_basis_unit
from lec5.representation.boolean import boolean_inputs, parity_network, truth_table_network
from lec5.representation.encoder import encoder_trainer, rows_right
from lec5.representation.rbf import RadialBasis, rbf_network

__all__ = [
    "BasisUnit",
    "PolynomialBasis",
    "RadialBasis",
    "boolean_inputs",
    "bump_network",
    "encoder_trainer",
    "fit_basis_unit",
    "parity_network",
    "rbf_network",
    "rows_right",
    "staircase_network",
    "truth_table_network",
]
