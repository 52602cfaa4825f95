"""Multilayer networks: backpropagation (slides 21 to 26), training (27 to 29) and recurrence (31 and 32)."""

from lec5.network.gradient_check import gradient_check, numerical_gradient
from lec5.network.model import Network
from lec5.network.recurrent import RecurrentNetwork
from lec5.network.sequences import mackey_glass, recall_task, windows
from lec5.network.settings import Settings
from lec5.network.trace import BackpropStep, BackpropTrace, trace_backprop
from lec5.network.training import Diverged, Trainer, restarts

__all__ = [
    "BackpropStep",
    "BackpropTrace",
    "Diverged",
    "Network",
    "RecurrentNetwork",
    "Settings",
    "Trainer",
    "gradient_check",
    "mackey_glass",
    "numerical_gradient",
    "recall_task",
    "restarts",
    "trace_backprop",
    "windows",
]
