//! One case, ready to be timed and then checked.

use std::time::Duration;

use crate::{Device, Error, Result};

/// The least that a case must move, and the rate that bounds it.
#[derive(Clone, Copy)]
pub(super) enum Traffic {
    Reads(usize),
    Writes(usize),
    /// About as much is written as read. Both are counted.
    Copies(usize),
}

impl Traffic {
    pub fn bytes(self) -> usize {
        let (Self::Reads(bytes) | Self::Writes(bytes) | Self::Copies(bytes)) = self;
        bytes
    }
}

/// A case that can be run again and again.
pub struct Trial<'a> {
    name: String,
    traffic: Traffic,
    device: Device,
    work: Box<dyn Work + 'a>,
}

trait Work {
    fn time(&mut self, device: &Device) -> Result<Duration>;
    fn check(&mut self) -> Result<()>;
}

struct Steps<State, Output, Run, Check> {
    state: State,
    last: Option<Output>,
    run: Run,
    check: Check,
}

impl<State, Output, Run, Check> Work for Steps<State, Output, Run, Check>
where
    Run: Fn(&mut State) -> Result<Output>,
    Check: Fn(&State, &Output) -> Result<()>,
{
    fn time(&mut self, device: &Device) -> Result<Duration> {
        // Freed first, so that the next result can take its place in the pool.
        self.last = None;
        let (output, time) = device.time(|| (self.run)(&mut self.state))?;
        self.last = Some(output);
        Ok(time)
    }

    fn check(&mut self) -> Result<()> {
        let output = self.last.take().map_or_else(|| (self.run)(&mut self.state), Ok)?;
        (self.check)(&self.state, &output)
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new<State: 'a, Output: 'a>(
        device: &Device,
        traffic: Traffic,
        state: State,
        run: impl Fn(&mut State) -> Result<Output> + 'a,
        check: impl Fn(&State, &Output) -> Result<()> + 'a,
    ) -> Self {
        let work = Box::new(Steps { state, last: None, run, check });
        Self { name: "a limit".into(), traffic, device: device.clone(), work }
    }

    pub(super) fn named(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// The fewest bytes that one run must move.
    pub fn bytes(&self) -> usize {
        self.traffic.bytes()
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Runs once, and gives the device's time. That includes allocating the result.
    pub fn time(&mut self) -> Result<Duration> {
        self.work.time(&self.device)
    }

    /// Compares the last run's result with plain loops on the host.
    ///
    /// # Errors
    /// [`Error::WrongResult`].
    pub fn check(&mut self) -> Result<()> {
        self.work.check().map_err(|error| match error {
            Error::WrongResult { detail, .. } => {
                Error::WrongResult { case: self.name.clone(), detail }
            }
            other => other,
        })
    }

    /// The median of several runs after a warm-up, checked.
    pub(super) fn measure(&mut self) -> Result<Duration> {
        const SLOW: Duration = Duration::from_millis(20);
        self.time()?;
        let mut times = vec![self.time()?];
        while times.len() < if times[0] > SLOW { 3 } else { 15 } {
            times.push(self.time()?);
        }
        self.check()?;
        times.sort();
        Ok(times[times.len() / 2])
    }
}
