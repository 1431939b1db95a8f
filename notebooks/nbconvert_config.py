"""Makes nbconvert execute notebooks without losing their outputs."""

from nbclient.exceptions import CellExecutionComplete
from nbconvert.preprocessors import ExecutePreprocessor


class AwaitResult(ExecutePreprocessor):
    """Waits for each cell's result, up to `iopub_timeout`.

    On a busy machine the Deno kernel may say that it is idle before it sends the result, and
    nbconvert stops listening at that word.
    """

    def preprocess_cell(self, cell, resources, index):
        self.idle = False
        return super().preprocess_cell(cell, resources, index)

    def process_message(self, msg, cell, cell_index):
        try:
            super().process_message(msg, cell, cell_index)
        except CellExecutionComplete:
            self.idle = True
        if self.idle and any(o.output_type in ("execute_result", "error") for o in cell.outputs):
            raise CellExecutionComplete()


c = get_config()
c.NbConvertApp.export_format = "notebook"
c.Exporter.preprocessors = [AwaitResult]
# Timestamps would change every cell at every refresh.
c.ExecutePreprocessor.record_timing = False
