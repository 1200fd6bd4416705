"""What each exhibit computes. Nothing here paints, and everything comes from the pipeline's results."""

from stereolive.app.visitor.exhibits.base import Exhibit
from stereolive.app.visitor.exhibits.channels import Channels
from stereolive.app.visitor.exhibits.depth import Camouflage, Depth
from stereolive.app.visitor.exhibits.double_vision import DoubleVision
from stereolive.app.visitor.exhibits.neuron import Neuron
from stereolive.app.visitor.exhibits.rivalry import TakingTurns
from stereolive.app.visitor.exhibits.unmix import Unmix

BY_NAME: dict[str, type[Exhibit]] = {
    "depth": Depth,
    "double-vision": DoubleVision,
    "unmix": Unmix,
    "rivalry": TakingTurns,
    "camouflage": Camouflage,
    "neuron": Neuron,
    "channels": Channels,
}
