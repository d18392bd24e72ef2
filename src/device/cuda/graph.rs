//! Recording a stream's work as a CUDA graph.
//!
//! The driver's own capture would leave the work undone, so that offsets and plans made meanwhile
//! would be garbage, and would fail other threads' waits. Here a second handle of the stream runs
//! everything as usual, and adds a node for it too.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cust::sys;

use super::Gpu;
use super::context::Entered;
use super::handle::Handle;
use super::status::{clean_up, driver};
use crate::device::{Address, Capture};
use crate::{Error, Result};

/// A chain of nodes, and what they use that nothing else keeps alive.
pub struct Recording {
    home: Arc<Gpu>,
    graph: Handle<sys::CUgraph_st>,
    last: Option<Handle<sys::CUgraphNode_st>>,
    /// Memory from the pool whose arrays have been dropped.
    held: Vec<Address>,
    kept: Vec<Box<dyn Any + Send + Sync>>,
    capture: Arc<Capture>,
}

/// A finished recording.
pub struct Replay {
    executable: Handle<sys::CUgraphExec_st>,
    recording: Recording,
}

impl Gpu {
    /// Another handle of this stream, which records all that is queued through it.
    pub fn recorder(self: &Arc<Self>, capture: Arc<Capture>) -> Result<Arc<Self>> {
        let _entered = self.enter()?;
        // SAFETY: it writes one handle.
        let graph = Handle::new(|handle| unsafe { driver!(cuGraphCreate(handle, 0)) })?;
        let recording = Recording {
            home: self.clone(),
            graph,
            last: None,
            held: vec![],
            kept: vec![],
            capture,
        };
        let (stream, recording) = (self.stream.clone(), Some(Mutex::new(recording)));
        Ok(Arc::new(Self { stream, recording, ..**self }))
    }

    /// Ends a recorder's work, unless it has other handles.
    pub fn into_replay(self: Arc<Self>) -> Result<Replay> {
        let recording = Arc::into_inner(self).and_then(|recorder| recorder.recording);
        let recording = recording.ok_or(Error::OutlivesCapture)?;
        let recording = recording.into_inner().unwrap_or_else(PoisonError::into_inner);
        let _entered = recording.home.enter()?;
        let graph = recording.graph.0;
        // SAFETY: the graph is alive, and it writes one handle.
        let instantiate =
            |handle| unsafe { driver!(cuGraphInstantiateWithFlags(handle, graph, 0)) };
        Ok(Replay { executable: Handle::new(instantiate)?, recording })
    }

    /// The handle that a recorder was made from.
    pub fn outside_graph(&self) -> Option<Arc<Self>> {
        self.recording().map(|recording| recording.home.clone())
    }

    /// The last guard: a call should have refused already, under its own name.
    pub(super) fn refuse_in_graph(&self, what: &'static str) -> Result<()> {
        self.recording().map_or(Ok(()), |recording| recording.capture.refuse(what))
    }

    /// As [`enter`](Self::enter), for queuing work that a capture on this thread must not miss.
    pub(super) fn enter_to_queue(&self) -> Result<Entered> {
        if self.recording.is_none() {
            Capture::refuse_outsider(true)?;
        }
        self.enter()
    }

    /// Has any graph that this handle records keep a clone.
    pub fn keep_for_graph(&self, used: &(impl Any + Clone + Send + Sync)) {
        if let Some(mut recording) = self.recording() {
            recording.kept.push(Box::new(used.clone()));
        }
    }

    pub(super) fn recording(&self) -> Option<MutexGuard<'_, Recording>> {
        Some(self.recording.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Recording {
    pub fn hold(&mut self, address: Address) {
        self.held.push(address);
    }

    /// # Safety
    /// As for [`Gpu::launch_function`], at every replay.
    pub unsafe fn add_launch(
        &mut self,
        function: sys::CUfunction,
        [blocks, threads]: [[u32; 3]; 2],
        shared_bytes: u32,
        arguments: *mut *mut c_void,
    ) -> Result<()> {
        let launch = sys::CUDA_KERNEL_NODE_PARAMS {
            func: function,
            gridDimX: blocks[0],
            gridDimY: blocks[1],
            gridDimZ: blocks[2],
            blockDimX: threads[0],
            blockDimY: threads[1],
            blockDimZ: threads[2],
            sharedMemBytes: shared_bytes,
            kernelParams: arguments,
            extra: ptr::null_mut(),
        };
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        self.add(|node, graph, after, count| unsafe {
            driver!(cuGraphAddKernelNode(node, graph, after, count, &raw const launch))
        })
    }

    /// # Safety
    /// As for [`Gpu::zero`], at every replay.
    pub unsafe fn add_zeroing(&mut self, address: Address, bytes: usize) -> Result<()> {
        let fill = sys::CUDA_MEMSET_NODE_PARAMS {
            dst: address,
            pitch: bytes,
            value: 0,
            elementSize: 1,
            width: bytes,
            height: 1,
        };
        let context = self.home.card.context.handle.0;
        // SAFETY: the caller's promise.
        self.add(|node, graph, after, count| unsafe {
            driver!(cuGraphAddMemsetNode(node, graph, after, count, &raw const fill, context))
        })
    }

    /// `add` gets room for the new node, the graph, and the list of nodes to follow.
    fn add(
        &mut self,
        add: impl FnOnce(
            *mut sys::CUgraphNode,
            sys::CUgraph,
            *const sys::CUgraphNode,
            usize,
        ) -> Result<()>,
    ) -> Result<()> {
        let (after, count) =
            self.last.as_ref().map_or((ptr::null(), 0), |last| (&raw const last.0, 1));
        self.last = Some(Handle::new(|node| add(node, self.graph.0, after, count))?);
        Ok(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: nothing else has the graph.
        clean_up(|| unsafe { driver!(cuGraphDestroy(self.graph.0)) });
        for &address in &self.held {
            // SAFETY: it is from the pool, its array is gone, and there can be no more replays.
            unsafe { self.home.free(address) };
        }
    }
}

impl Replay {
    /// # Safety
    /// The memory that was lent to the recorder is still there, and on the same terms.
    pub unsafe fn launch(&mut self) -> Result<()> {
        let home = &self.recording.home;
        let _entered = home.enter_to_queue()?;
        // SAFETY: the caller's promise, and the recording holds all else that its nodes use.
        unsafe { driver!(cuGraphLaunch(self.executable.0, home.stream.raw())) }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        clean_up(|| {
            let _entered = self.recording.home.enter()?;
            // SAFETY: the driver lets the launches that are queued finish.
            unsafe { driver!(cuGraphExecDestroy(self.executable.0)) }
        });
    }
}
