//! wrapup's hooks and permission rules in a client's settings file, in memory.
//!
//! Invariant: only wrapup's own entries, and containers that exist just for them, are touched.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};
use wrapup::base::client::Client;
use wrapup::base::encoding::Encoding;
use wrapup::base::error::if_present;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::{Error, Result};

use super::json::Json;
use super::programs::{self, Form, Hook};
use super::receipt::Receipt;
use super::target::{Event, Target};

const ALLOW: &str = "/permissions/allow";
const EMPTY: &str = "{}\n";

pub struct Settings {
    path: PathBuf,
    pub json: Json,
    /// The text as it was read; `None` without a file.
    pub original: Option<String>,
    pub encoding: Encoding,
    pub receipt: Receipt,
}

/// One of wrapup's commands in the settings.
pub struct Registration {
    pointer: String,
    group: String,
    pub hook: Hook,
    command: String,
    pub program: String,
    /// A matcher keeps it from some occasions of its event.
    pub narrowed: bool,
}

#[derive(Serialize)]
struct Group<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'static str>,
    hooks: [Handler<'a>; 1],
}

#[derive(Serialize)]
struct Handler<'a> {
    r#type: &'static str,
    command: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<[(); 0]>,
    timeout: u32,
}

impl Settings {
    pub fn read(target: &Target) -> Result<Self> {
        let path = target.settings.clone();
        let refuse = |cause: String, hint: &str| {
            Error::bad_file(&path, format!("{cause}; the file was left unchanged"), hint)
        };
        let decoded = if_present(files::read(&path, MAX_CONFIG_BYTES))?
            .map(|bytes| Encoding::decode_verbatim(&bytes));
        let (original, encoding) = decoded
            .transpose()
            .map_err(|cause| refuse(cause.to_string(), "save it as UTF-8"))?
            .unzip();
        let text = original.clone().filter(|text| !text.trim().is_empty()).unwrap_or(EMPTY.into());
        let json = Json::parse(text.clone(), target.client == Client::Gemini).map_err(|error| {
            let comment = Json::parse(text, true).is_ok();
            let cause = if comment {
                format!("a comment at line {}", error.line())
            } else {
                error.to_string()
            };
            let hint = format!(
                "fix line {}: until then {} ignores the whole file too",
                error.line(),
                target.client.name()
            );
            refuse(format!("not valid JSON: {cause}"), &hint)
        })?;
        if !json.raw("").is_some_and(|root| root.starts_with('{')) {
            return Err(refuse("it is not a JSON object".into(), "put the settings inside { }"));
        }
        Ok(Self {
            path,
            json,
            original,
            encoding: encoding.unwrap_or_default(),
            receipt: Receipt::default(),
        })
    }

    /// Starts a receipt for a file that has none of wrapup's hooks.
    pub fn start_receipt(&mut self, earlier: Receipt) {
        self.receipt = earlier;
        self.receipt.filled.clear();
        self.receipt.created = self.original.is_none();
        self.receipt.blank = self.original.clone().filter(|text| text.trim().is_empty());
    }

    /// The text to write; `None` if there should be no file.
    pub fn result(&self) -> Option<String> {
        match &self.receipt.blank {
            _ if !self.json.is_empty("") => Some(self.json.text().to_owned()),
            Some(blank) => Some(blank.clone()),
            None if self.receipt.created => None,
            None => Some(self.json.text().to_owned()),
        }
    }

    pub fn entries(&self, event: &Event) -> Vec<Registration> {
        let mut entries = Vec::new();
        for group in self.json.children(&format!("/hooks/{}", event.name)) {
            let matcher: String = self.json.get(&format!("{group}/matcher")).unwrap_or_default();
            for pointer in self.json.children(&format!("{group}/hooks")) {
                let command: String =
                    self.json.get(&format!("{pointer}/command")).unwrap_or_default();
                let is_exec = self.json.raw(&format!("{pointer}/args")).is_some();
                let program =
                    if is_exec { Some(command.clone()) } else { programs::program_in(&command) };
                let Some(program) = program else { continue };
                let Some(hook) = Hook::of_program(&program) else { continue };
                let narrowed = !["", "*", event.tools.unwrap_or_default()].contains(&&*matcher);
                let group = group.clone();
                entries.push(Registration { pointer, group, hook, command, program, narrowed });
            }
        }
        entries
    }

    pub fn has_hooks(&self, target: &Target) -> bool {
        target.events().iter().any(|event| !self.entries(event).is_empty())
    }

    /// Leaves exactly one entry for the event. One that is there keeps its place and its time-out.
    pub fn register(&mut self, event: &Event, command: &str, form: Form) -> Result<()> {
        let kept = self.entries(event).iter().position(|entry| !entry.narrowed);
        self.remove_entries(event, kept);
        let Some(entry) = self.entries(event).pop() else {
            let args = (form == Form::Exec).then_some([]);
            let handler = Handler { r#type: "command", command, args, timeout: event.timeout };
            let group = Group { matcher: event.tools, hooks: [handler] };
            return self.push(&format!("/hooks/{}", event.name), &group);
        };
        let args = format!("{}/args", entry.pointer);
        if entry.command != command {
            self.json
                .replace(&format!("{}/command", entry.pointer), &Value::from(command).to_string());
            // With `args` no shell runs the command, and its quotes would be taken literally.
            self.json.remove(&args);
        }
        if form == Form::Exec && self.json.raw(&args).is_none() {
            self.json.append(&entry.pointer, Some("args"), &json!([]));
        }
        if self.json.raw(&format!("{}/timeout", entry.pointer)).is_none() {
            self.json.append(&entry.pointer, Some("timeout"), &event.timeout);
        }
        Ok(())
    }

    pub fn unregister(&mut self, event: &Event) {
        self.remove_entries(event, None);
    }

    fn remove_entries(&mut self, event: &Event, kept: Option<usize>) {
        // From the last, so that the earlier pointers hold.
        for (index, entry) in self.entries(event).into_iter().enumerate().rev() {
            if Some(index) != kept {
                let alone = self.json.children(&format!("{}/hooks", entry.group)).len() == 1;
                self.take_out(if alone { &entry.group } else { &entry.pointer });
            }
        }
    }

    /// Adds the wanted rules, and takes back those that were added before and are wanted no more.
    pub fn allow_only(&mut self, wanted: &BTreeSet<String>) -> Result<()> {
        self.receipt.rules = self.sync_list(ALLOW, wanted, self.receipt.rules.clone())?;
        Ok(())
    }

    /// Like [`Self::allow_only`], for a list of folders.
    pub fn open_only(&mut self, list: &str, wanted: &BTreeSet<String>) -> Result<()> {
        self.receipt.folders = self.sync_list(list, wanted, self.receipt.folders.clone())?;
        Ok(())
    }

    /// Takes and returns the entries that wrapup has added to the list.
    fn sync_list(
        &mut self,
        list: &str,
        wanted: &BTreeSet<String>,
        mut added: BTreeSet<String>,
    ) -> Result<BTreeSet<String>> {
        for entry in wanted {
            if self.find_in(list, entry).is_none() {
                self.push(list, entry)?;
                added.insert(entry.clone());
            }
        }
        for entry in added.difference(wanted) {
            if let Some(pointer) = self.find_in(list, entry) {
                self.take_out(&pointer);
            }
        }
        Ok(&added & wanted)
    }

    fn find_in(&self, list: &str, entry: &str) -> Option<String> {
        let entries: Vec<Value> = self.json.get(list)?;
        Some(format!("{list}/{}", entries.iter().rposition(|other| other == entry)?))
    }

    /// Appends to a list, making it if need be.
    fn push(&mut self, list: &str, value: &impl Serialize) -> Result<()> {
        match self.json.raw(list) {
            Some(_) => self.add(list, '[', None, value),
            None => self.create(list, &[value]),
        }
    }

    /// Adds a member, and the objects that lead to it.
    fn create(&mut self, pointer: &str, value: &impl Serialize) -> Result<()> {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        if self.json.raw(parent).is_some() {
            return self.add(parent, '{', Some(key), value);
        }
        self.create(parent, &json!({}))?;
        self.add(parent, '{', Some(key), value)?;
        self.receipt.filled.remove(parent);
        Ok(())
    }

    fn add(
        &mut self,
        to: &str,
        opener: char,
        key: Option<&str>,
        value: &impl Serialize,
    ) -> Result<()> {
        let raw = self.json.raw(to).unwrap_or_default();
        if !raw.starts_with(opener) {
            let kind = if opener == '{' { "an object" } else { "a list" };
            let name = to.trim_start_matches('/').replace('/', ".");
            let cause = format!("`{name}` is not {kind}; the file was left unchanged");
            return Err(Error::bad_file(
                &self.path,
                cause,
                format!("make it {kind}, or remove it"),
            ));
        }
        if self.json.is_empty(to) {
            self.receipt.filled.insert(to.to_owned(), raw.to_owned());
        }
        self.json.append(to, key, value);
        Ok(())
    }

    /// Removes a member, and each container that was made for it and is now empty.
    fn take_out(&mut self, pointer: &str) {
        self.json.remove(pointer);
        let (parent, _) = pointer.rsplit_once('/').unwrap_or_default();
        if self.json.is_empty(parent) {
            match self.receipt.filled.get(parent) {
                Some(raw) => self.json.replace(parent, raw),
                None if parent.is_empty() => self.json.replace(parent, "{}"),
                None => self.take_out(parent),
            }
        }
    }
}
