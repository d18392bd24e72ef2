//! A doubt about a file's text. It is raised only at the end, because any later line may settle it.

/// What the file has shown so far about one question.
#[derive(Default)]
pub struct Question {
    /// The message for the first text that could be read in two ways.
    doubt: Option<String>,
    /// Whether the file has given any reason to suspect the less usual reading.
    pub is_suspected: bool,
    pub settled: bool,
}

impl Question {
    pub fn observe(&mut self, is_ambiguous: bool, message: impl FnOnce() -> String) {
        if is_ambiguous {
            self.doubt.get_or_insert_with(message);
        } else {
            self.settled = true;
        }
    }

    pub fn open_doubt(&self) -> Option<&String> {
        self.doubt.as_ref().filter(|_| self.is_suspected && !self.settled)
    }
}
