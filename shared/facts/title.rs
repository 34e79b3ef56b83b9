//! The session's title: the first that there is of several candidates.

use serde::{Deserialize, Serialize};

use super::cues;
use super::model::{Request, RequestKind};
use super::rules::shortened;

const MAX_CHARS: usize = 80;
const COUNTED_FILES: usize = 8;
const TRUNKS: [&str; 5] = ["main", "master", "trunk", "develop", "dev"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Titles {
    custom: Option<String>,
    client: Option<String>,
    plan: Option<String>,
    commit: Option<String>,
    request: Option<String>,
    short_request: Option<String>,
    edits: Vec<(String, u32)>,
}

impl Titles {
    pub fn set_custom(&mut self, title: &str) {
        self.custom = fitted(title);
    }

    pub fn set_client(&mut self, title: &str) {
        self.client = fitted(title);
    }

    pub fn offer_plan(&mut self, heading: Option<String>) {
        self.plan = self.plan.take().or_else(|| fitted(&heading?));
    }

    pub fn offer_commit(&mut self, subject: Option<String>) {
        let tells = |subject: &String| !subject.starts_with("Merge ");
        self.commit = self.commit.take().or_else(|| fitted(&subject.filter(tells)?));
    }

    pub fn offer_request(&mut self, request: &Request) {
        if request.kind == RequestKind::CarriedPlan {
            self.offer_plan(cues::heading(&request.text));
        }
        if self.request.is_none() {
            let gist = cues::gist(&request.text);
            let builder = request.kind != RequestKind::ShellInput && cues::has_five_words(&gist);
            let slot = if builder { &mut self.request } else { &mut self.short_request };
            *slot = slot.take().or_else(|| fitted(&gist));
        }
    }

    pub fn count_edit(&mut self, shown: &str) {
        if let Some((_, edits)) = self.edits.iter_mut().find(|(file, _)| file == shown) {
            *edits = edits.saturating_add(1);
        } else {
            self.edits.truncate(COUNTED_FILES - 1);
            self.edits.push((shown.to_owned(), 1));
        }
        self.edits.sort_by_key(|(_, edits)| std::cmp::Reverse(*edits));
    }

    pub fn best(self, branch: Option<&str>) -> Option<String> {
        let branch = branch.filter(|branch| !TRUNKS.contains(branch)).and_then(fitted);
        let file = self.edits.first().and_then(|(file, _)| fitted(file));
        let named = self.custom.or(self.client).or(self.plan).or(self.commit);
        named.or(self.request).or(branch).or(file).or(self.short_request)
    }
}

fn fitted(text: &str) -> Option<String> {
    Some(shortened(text, MAX_CHARS)).filter(|title| !title.is_empty())
}
