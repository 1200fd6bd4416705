"""The batch loop: every frame through the models, into a folder of standard files."""

lazy from stereolive.export.formats import save_ply
lazy from stereolive.export.outputs import Outputs
lazy from stereolive.export.run import ExportCancelled, ExportSummary, export

__all__ = ["ExportCancelled", "ExportSummary", "Outputs", "export", "save_ply"]
