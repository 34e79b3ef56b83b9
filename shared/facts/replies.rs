//! Which of the model's texts close a turn, and how the turn ended.
//!
//! A hook can know the reply before its row is on disk. That promise lies over what the rows say
//! until they confirm it, so the turn comes out the same in either order.

use serde::{Deserialize, Serialize};

use super::model::Ending;
use super::rules::capped;
use crate::base::text;
use crate::transcript::event::Closing;

const MAX_LAST_WORDS: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Replies {
    replies: Vec<String>,
    /// The text since the last tool call.
    current: Option<Said>,
    last_words: Option<String>,
    ending: Option<Ending>,
    promise: Option<Promise>,
    /// The client set the model going again after the ending.
    woken: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Said {
    pub message: String,
    pub text: String,
    pub closing: Closing,
}

/// What a hook reported of the turn's end, ahead of the transcript.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Promise {
    pub ending: Ending,
    pub reply: Option<String>,
}

impl Promise {
    /// Clients differ in how much of a message in several parts they pass to the hook.
    pub(crate) fn is_kept_by(&self, text: &str) -> bool {
        let backwards = |text| str::chars(text).rev().filter(|c| !c.is_whitespace());
        let same_end = |reply| backwards(reply).zip(backwards(text)).all(|(a, b)| a == b);
        self.reply.as_deref().is_some_and(same_end)
    }
}

impl Replies {
    /// The model has stopped, and nothing has set it going again.
    pub(crate) fn is_over(&self) -> bool {
        !self.woken && (self.ending.is_some() || self.promise.is_some() || self.is_closed())
    }

    /// Like [`Self::is_over`], but by the rows alone, which may lag behind a hook's word.
    pub(crate) fn has_stopped(&self) -> bool {
        !self.woken && (self.ending.is_some() || self.is_closed())
    }

    fn is_closed(&self) -> bool {
        self.current.as_ref().is_some_and(|said| said.closing == Closing::Yes)
    }

    /// Returns false if the text only confirms what a hook said.
    pub(crate) fn say(&mut self, mut said: Said) -> bool {
        self.go_on();
        match self.current.take_if(|current| current.message == said.message) {
            Some(start) => said.text = capped(&format!("{}\n\n{}", start.text, said.text)),
            None => self.retire_current(),
        }
        let closes = said.closing != Closing::No;
        let kept = self.promise.take_if(|promise| closes && promise.is_kept_by(&said.text));
        if kept.is_some() {
            said.closing = Closing::Yes;
        }
        let news = kept.and_then(|promise| promise.reply).as_ref() != Some(&said.text);
        self.current = Some(said);
        news
    }

    /// The text that a tool call, if one came now, would show to be no reply.
    pub(crate) fn mid_turn_text(&self) -> Option<&str> {
        self.current.as_ref().filter(|said| said.closing != Closing::Yes).map(|said| &*said.text)
    }

    /// The model called a tool, so the text before it was not its last.
    pub(crate) fn act(&mut self) {
        self.go_on();
        self.retire_current();
    }

    /// Like [`Self::act`], for what must not reopen a turn that has ended.
    pub(crate) fn pause(&mut self) {
        if self.ending.is_none() && !self.is_closed() {
            self.retire_current();
        }
    }

    fn go_on(&mut self) {
        (self.ending, self.woken) = (None, false);
    }

    fn retire_current(&mut self) {
        match self.current.take() {
            Some(said) if said.closing == Closing::Yes => self.replies.push(said.text),
            Some(said) => self.last_words = Some(said.text),
            None => {}
        }
    }

    pub(crate) fn wake(&mut self) {
        if self.ending().is_some() {
            self.end(Ending::Finished);
        }
        self.woken = true;
    }

    /// The rows say that the model stopped. An interruption or error outlasts a plain end.
    pub(crate) fn end(&mut self, ending: Ending) {
        let promise = self.promise.take();
        let promised = promise.as_ref().map(|promise| promise.ending);
        let known = promised.or(self.ending).filter(|_| ending == Ending::Finished);
        let ending = known.unwrap_or(ending);
        let reply = promise.and_then(|promise| promise.reply).filter(|_| !self.is_closed());
        if let Some(said) = &mut self.current
            && (said.closing, ending, &reply) == (Closing::Unknown, Ending::Finished, &None)
        {
            said.closing = Closing::Yes;
        }
        self.retire_current();
        self.replies.extend(reply);
        (self.ending, self.woken) = (Some(ending), false);
    }

    /// Takes a hook's word. Gives it back if it is about a turn whose first row is not here yet.
    pub(crate) fn promise(&mut self, promise: Promise) -> Option<Promise> {
        if let Some(said) = &mut self.current
            && promise.is_kept_by(&said.text)
        {
            said.closing = Closing::Yes;
            self.promise = None;
            return None;
        }
        if self.is_over() {
            let promised = self.promise.as_ref().and_then(|earlier| earlier.reply.as_ref());
            let repeats = promised.or(self.replies.last()).is_some_and(|it| promise.is_kept_by(it));
            return Some(promise).filter(|promise| promise.reply.is_some() && !repeats);
        }
        self.go_on();
        self.promise = Some(promise);
        None
    }

    /// `None` while nothing says that the model has stopped.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let closes = self.current.as_ref().is_some_and(|said| said.closing != Closing::No);
        let promised = self.promise.as_ref().map(|promise| promise.ending);
        promised.or(self.ending).or(closes.then_some(Ending::Finished))
    }

    /// The closing replies, or else the last words.
    pub(crate) fn into_texts(mut self) -> (Vec<String>, Option<String>) {
        self.end(Ending::Finished);
        let last_words = self.last_words.filter(|_| self.replies.is_empty());
        (self.replies, last_words.map(|words| text::head(&words, MAX_LAST_WORDS).into_owned()))
    }

    /// The bytes that the replies hold, and their number.
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.replies.iter().map(String::len).sum(), self.replies.len())
    }
}
