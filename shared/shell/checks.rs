//! Which programs test, lint or build, and which of them rewrite the files that they read.

use super::CheckKind::{self, Build, Lint, Test};
use super::syntax::Call;
use crate::base::text::among;

const TESTERS: &str = "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest bats gotestsum ginkgo invoke-pester";
const LINTERS: &str = "eslint oxlint stylelint mypy pyright basedpyright flake8 pylint bandit shellcheck hadolint yamllint markdownlint markdownlint-cli2 actionlint staticcheck govulncheck rubocop phpstan psalm phpcs swiftlint ktlint clang-tidy tflint svelte-check invoke-scriptanalyzer";
const BUILDERS: &str = "webpack rollup esbuild tsup gcc g++ clang clang++ rustc javac msbuild ninja sphinx-build py_compile";
/// Their subcommands, targets or scripts are named for what they do.
const TASK_RUNNERS: &str = "npm pnpm yarn bun deno mise make gmake just task rake turbo nx mix composer gradle gradlew mvn mvnw sbt lein bazel dotnet swift zig flutter dart stack cabal xcodebuild meson next vite astro nuxt ng playwright rails hatch poe mkdocs mdbook";
/// They rewrite unless told only to check.
const FORMATTERS: &str = "black isort rustfmt stylua";
/// They print unless told to write.
const PRINTING_FORMATTERS: &str =
    "prettier gofmt goimports gofumpt shfmt clang-format autopep8 yapf";
const ONLY_CHECK: &str = "--check --check-only --check-formatted --diff --verify-no-changes -check";

pub(crate) fn kind(call: &Call) -> Option<CheckKind> {
    let verb = call.verb();
    if call.has("--collect-only --co --markers --fixtures --list --listTests -list --watch --print-config --init --showConfig") {
        return None;
    }
    match call.program {
        _ if call.is(TESTERS) => Some(Test),
        _ if call.is(LINTERS) => Some(Lint),
        _ if call.is(BUILDERS) => Some(Build),
        _ if is_formatter(call) => {
            (call.has(ONLY_CHECK) || call.is("prettier") && call.has("-c")).then_some(Lint)
        }
        "tsc" | "vue-tsc" => Some(if call.has("--noEmit") { Lint } else { Build }),
        "cargo" | "cross" if verb.is("test t nextest llvm-cov") => {
            Some(if call.has("--no-run") { Build } else { Test })
        }
        "cargo" | "cross" if verb.is("clippy deny audit") => Some(Lint),
        "cargo" | "cross" => verb.is("build b check c doc").then_some(Build),
        "go" if verb.is("test") && verb.has("-c") => Some(Build),
        "go" if verb.is("test vet build") => task_kind(verb.program),
        "ruff" | "ty" | "biome" | "golangci-lint" | "pre-commit" => {
            verb.is("check lint ci run").then_some(Lint)
        }
        "terraform" | "tofu" | "helm" => verb.is("validate lint").then_some(Lint),
        "bash" | "sh" => call.has("-n").then_some(Lint),
        "node" | "tsx" => call.has("--test").then_some(Test),
        "python" | "php" => {
            (among(verb.program, "manage.py artisan") && verb.verb().is("test")).then_some(Test)
        }
        "cmake" => call.has("--build").then_some(Build),
        "docker" | "podman" | "docker-compose" | "uv" | "poetry" => (verb.is("build")
            || verb.is("compose buildx") && verb.verb().is("build"))
        .then_some(Build),
        "make" | "gmake" if call.has("-n") => None,
        "make" | "gmake" if tasks(call).iter().all(|task| *task == "all") => Some(Build),
        "pnpm" | "yarn" if verb.is(TESTERS) || verb.is(LINTERS) || verb.is("tsc") => kind(&verb),
        _ => tasks(call).into_iter().filter_map(task_kind).min(),
    }
}

pub(crate) fn rewrites(call: &Call) -> bool {
    if call.is(PRINTING_FORMATTERS) || call.is("biome") {
        call.has("-w --write --fix") || call.has("-i --in-place") && !call.is("shfmt")
    } else if is_formatter(call) {
        !call.has(ONLY_CHECK)
    } else {
        let fixes = call.has("--fix --autocorrect") || call.is("rubocop") && call.has("-a -A");
        fixes && kind(call).is_some() || tasks(call).into_iter().any(task_rewrites)
    }
}

fn is_formatter(call: &Call) -> bool {
    call.is(FORMATTERS)
        || call.is(PRINTING_FORMATTERS)
        || call.is("cargo go ruff mix deno dotnet dart zig terraform tofu golangci-lint")
            && call.verb().is("fmt format")
}

/// The names of the targets or scripts that a call runs. A shell script is its own task.
pub(crate) fn tasks<'a>(call: &Call<'a>) -> Vec<&'a str> {
    if let Some(script) = call.program.strip_suffix(".sh").or(call.program.strip_suffix(".ps1")) {
        let name = script.trim_start_matches("run").trim_start_matches(['-', '_']);
        return among(name, "test tests lint check build format fmt")
            .then_some(name)
            .into_iter()
            .collect();
    }
    if call.is("make gmake gradle gradlew mvn mvnw xcodebuild") {
        let targets = call
            .operands("-C -f -x -pl -scheme -project -destination --tests")
            .into_iter()
            .map(|word| word.text.as_str());
        return targets
            .filter(|target| !target.contains('=') && target.parse::<u32>().is_err())
            .collect();
    }
    if !call.is(TASK_RUNNERS) {
        return Vec::new();
    }
    let verb = call.verb();
    vec![if verb.is("run run-script r task") { verb.verb() } else { verb }.program]
}

fn name_parts(task: &str) -> impl Iterator<Item = &str> {
    task.split([':', '-', '_', '.']).filter(|part| !part.is_empty())
}

fn task_kind(task: &str) -> Option<CheckKind> {
    let has = |words| name_parts(task).any(|part| among(part, words));
    if has("watch dev serve start clean install setup") && !has("build") || has("watch") {
        None
    } else if has("test tests spec e2e coverage verify") || task == "t" {
        Some(Test)
    } else if has("lint check typecheck tsc vet clippy credo dialyzer analyze mypy") {
        Some(Lint)
    } else {
        has("build compile assemble package").then_some(Build)
    }
}

fn task_rewrites(task: &str) -> bool {
    let has = |words| name_parts(task).any(|part| among(part, words));
    has("fix deploy release publish migrate install generate codegen")
        || has("fmt format") && !has("check lint")
}
