//! The handle of a device through which a graph is captured.

use super::Device;
use super::cuda::Replay;
use crate::Result;

impl Device {
    /// Calls `work` with a handle that records what a GPU is given, and runs it too. The CPU has
    /// nothing to record, and gives `None`.
    pub(crate) fn record(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Option<Replay>> {
        let Some(gpu) = &self.gpu else { return work(self).map(|()| None) };
        let recorder = gpu.recorder()?;
        work(&Self { gpu: Some(recorder.clone()), ..self.clone() })?;
        recorder.into_replay().map(Some)
    }

    /// Has a recorder be the only handle through which this thread can queue anything during `work`.
    /// A replay would leave out the rest.
    pub(crate) fn alone(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        match self.gpu() {
            Some(recorder) => recorder.alone(work),
            None => work(),
        }
    }

    /// The same stream, for something that may outlive any capture.
    pub(crate) fn outside_graph(&self) -> Self {
        let home = self.gpu().and_then(|gpu| gpu.outside_graph());
        Self { gpu: home.or_else(|| self.gpu.clone()), ..self.clone() }
    }

    pub(crate) fn refuse_in_graph(&self, what: &'static str) -> Result<()> {
        self.gpu().map_or(Ok(()), |gpu| gpu.refuse_in_graph(what))
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.gpu().is_some_and(|gpu| gpu.outside_graph().is_some())
    }
}
