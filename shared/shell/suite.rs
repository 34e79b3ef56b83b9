//! Which tests or files a check covers, so that two spellings of one check can be told alike.

use serde::{Deserialize, Serialize};

use super::syntax::Call;
use super::{CheckKind, checks};
use crate::base::text::among;

/// Programs that run the same tests of one language.
const FAMILIES: [&str; 6] = [
    "pytest py.test unittest tox nox python hatch poe",
    "npm pnpm yarn bun deno node tsx jest vitest mocha ava turbo nx",
    "go gotestsum ginkgo",
    "cargo cross",
    "gradle gradlew mvn mvnw",
    "rspec rails rake",
];
const SCRIPT_RUNNERS: &str = "npm pnpm yarn bun deno turbo nx hatch poe rake";
/// They run a project's own tasks, in any language.
const TASK_RUNNERS: &str = "make gmake mise just task pre-commit";
/// Their value picks some of the tests.
const FILTERS: &str = "-k -m -t -run -g --grep --filter --test --tests --testNamePattern --package";
/// Their value is no target.
const VALUED: &str = "-n -j -c -o -C -f -W -count -timeout -tags -parallel --tb --color --config \
    --jobs --maxfail --timeout --reporter --features --target --profile --manifest-path \
    --test-threads --cov-report --durations";
/// Subcommands, and names for the whole project.
const WHOLE: &str = "run test t nextest check lint ci build vet clippy discover all . ...";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub kind: CheckKind,
    /// Where it runs, from the command's first folder.
    pub folder: String,
    program: String,
    /// A task's name, if it says more than the kind, as `test:e2e` does.
    task: Option<String>,
    /// The paths and names that it is narrowed to.
    targets: Vec<String>,
}

impl Suite {
    pub(super) fn of(call: &Call, kind: CheckKind, folder: &str) -> Self {
        let tasks = checks::tasks(call);
        let filters = if call.is("cargo") { format!("{FILTERS} -p") } else { FILTERS.to_owned() };
        let picked = filters.split(' ').filter_map(|flag| {
            let value = call.value(flag).filter(|_| call.has(flag))?;
            Some(format!("{flag} {value}"))
        });
        let operands = call.operands(&format!("{filters} {VALUED}"));
        let named = operands
            .iter()
            .map(|word| word.text.trim_start_matches("./").trim_end_matches("/..."))
            .filter(|text| !text.is_empty() && !text.starts_with('-') && !text.contains('='))
            .filter(|text| !among(text, WHOLE) && !tasks.contains(text))
            .map(|text| text.trim_end_matches('/').to_owned());
        Self {
            kind,
            folder: folder.to_owned(),
            program: call.program.to_owned(),
            task: tasks.iter().find(|task| !among(task, WHOLE)).map(|task| (*task).to_owned()),
            targets: named
                .chain(picked)
                .take(8)
                .map(|text| text.chars().take(200).collect())
                .collect(),
        }
    }

    /// Whether it runs at least what `other` ran. One test says nothing of the whole suite.
    pub fn covers(&self, other: &Self) -> bool {
        // Tests cannot pass without a build.
        let kinds = self.kind == other.kind
            || (self.kind, other.kind) == (CheckKind::Test, CheckKind::Build)
                && self.program == other.program
                && !self.runs_tasks();
        let folders = lies_in(&self.folder, &other.folder) || lies_in(&other.folder, &self.folder);
        let tasks = self.task == other.task || self.program != other.program;
        kinds && folders && tasks && self.is_like(other) && self.is_as_wide_as(other)
    }

    fn is_like(&self, other: &Self) -> bool {
        let related = FAMILIES
            .iter()
            .any(|family| among(&self.program, family) && among(&other.program, family));
        // Two linters of one language look for different things.
        let hides_tool = [self, other].iter().any(|suite| among(&suite.program, SCRIPT_RUNNERS));
        let alike = if self.kind == CheckKind::Test { related } else { hides_tool };
        alike || self.program == other.program || self.runs_any_task() || other.runs_any_task()
    }

    fn is_as_wide_as(&self, other: &Self) -> bool {
        let (filters, paths): (Vec<_>, Vec<_>) =
            self.targets.iter().partition(|target| target.starts_with('-'));
        let mut theirs = other.targets.iter().filter(|target| !target.starts_with('-')).peekable();
        // A folder that is named for the tests holds them all.
        let all_tests = paths.iter().any(|path| among(path, "test tests spec"));
        let holds_paths = match theirs.peek() {
            _ if paths.is_empty() => true,
            None => all_tests,
            Some(_) => theirs.all(|their| paths.iter().any(|path| lies_in(their, path))),
        };
        holds_paths && filters.iter().all(|filter| other.targets.contains(filter))
    }

    fn runs_any_task(&self) -> bool {
        among(&self.program, TASK_RUNNERS) || self.program.ends_with(".sh")
    }

    fn runs_tasks(&self) -> bool {
        self.runs_any_task() || among(&self.program, SCRIPT_RUNNERS)
    }
}

/// `a/b.py::test` lies in `a/b.py`, and that in `a`.
fn lies_in(path: &str, outer: &str) -> bool {
    let rest = path.strip_prefix(outer);
    outer.is_empty()
        || rest.is_some_and(|it| it.is_empty() || it.starts_with(['/', '\\', ':', '.']))
}
