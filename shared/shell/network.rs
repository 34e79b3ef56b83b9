//! The servers that a command reaches, and whether an HTTP call writes.

use super::git;
use super::syntax::{Call, Word};
use crate::base::text::among;

#[derive(Default)]
pub(crate) struct Reached {
    pub servers: Vec<String>,
    pub urls: Vec<String>,
    pub writes: bool,
}

const CURL_BODY: &str =
    "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file";
const CURL_VALUED: &str = "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -H --header -o --output -X --request -u --user -e --referer -A -b -c -w -x -m -K --cacert --cert --key --max-time";

pub(crate) fn reached(call: &Call) -> Reached {
    let mut reached = Reached { writes: http_writes(call), ..Reached::default() };
    let first = |valued| call.operands(valued).into_iter().take(1);
    match call.program {
        "curl" => call.operands(CURL_VALUED).into_iter().for_each(|word| reached.url(word)),
        "wget" | "http" | "https" | "xh" | "invoke-webrequest" | "invoke-restmethod" | "iwr"
        | "irm" => {
            call.operands("-body --post-data --header --referer")
                .into_iter()
                .for_each(|word| reached.url(word));
        }
        "ssh" | "mosh" | "sftp" | "plink" | "ssh-copy-id" => {
            first("-p -P -i -o -l -L -R -D -F -J -b -c -E -m -S -W")
                .for_each(|word| reached.host(&word.text))
        }
        "ping" | "nc" | "telnet" | "traceroute" => {
            first("-c -n -i -w -W -t -p").for_each(|word| reached.host(&word.text))
        }
        "scp" | "rsync" => call
            .operands("-e -i -o -P -F -J --exclude --chown")
            .into_iter()
            .for_each(|word| reached.remote(word)),
        "git" if git::subcommand(call).is("clone fetch pull push ls-remote") => {
            call.args
                .iter()
                .filter(|word| word.text.contains("://") || word.text.starts_with("git@"))
                .for_each(|word| reached.remote(word));
        }
        "psql" | "pg_dump" | "pg_restore" | "mysql" | "mysqldump" | "mariadb" | "redis-cli"
        | "mongosh" => {
            reached.host(call.value("-h --host").unwrap_or_default());
            call.args.iter().for_each(|word| reached.url(word));
        }
        "invoke-command" | "enter-pssession" | "new-pssession" | "test-connection"
        | "test-netconnection" => {
            call.parameter("-computername -hostname")
                .into_iter()
                .for_each(|word| reached.host(&word.text));
        }
        _ => {}
    }
    reached
}

impl Reached {
    fn url(&mut self, word: &Word) {
        let Some((scheme, rest)) = word.text.split_once("://") else { return };
        if !scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+') {
            return;
        }
        let known = self.servers.len();
        self.host(rest.split(['/', '?', '#']).next().unwrap_or_default());
        if self.servers.len() > known && !word.expands && among(scheme, "http https") {
            self.urls.push(word.text.clone());
        }
    }

    /// A URL or `name@host:path`. One letter before the colon is a Windows drive.
    fn remote(&mut self, word: &Word) {
        match word.text.split_once(':') {
            Some((_, path)) if path.starts_with("//") => self.url(word),
            Some((host, _)) if host.len() > 1 => self.host(host),
            _ => {}
        }
    }

    /// `name@host:port`. This machine itself is no server worth naming.
    fn host(&mut self, address: &str) {
        let address = address.rsplit('@').next().unwrap_or_default();
        let host = match address.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => address.split(':').next(),
        };
        let host = host.unwrap_or_default();
        let is_name =
            host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte))
                && !host.bytes().all(|byte| byte.is_ascii_digit());
        if is_name && !among(host, "localhost 127.0.0.1 0.0.0.0 ::1") {
            self.servers.push(host.to_owned());
        }
    }
}

fn http_writes(call: &Call) -> bool {
    let is_writing = |method: &str| among(&method.to_ascii_uppercase(), "POST PUT PATCH DELETE");
    let (method, has_body) = match call.program {
        "curl" => {
            let has_body = call.value(CURL_BODY).is_some() || call.has("-sd -sSd");
            (call.value("-X --request -sX -sSX -fsSX -iX"), has_body && !call.has("-G --get"))
        }
        "wget" => (call.value("--method"), call.has("--post-data --post-file")),
        "http" | "https" | "xh" => {
            let is_field = |word: &&Word| {
                word.text.contains('=') && !word.text.contains("==") && !word.text.contains('?')
            };
            (
                call.texts().find(|text| is_writing(text) || *text == "GET"),
                call.operands("").iter().any(is_field),
            )
        }
        "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => (
            call.parameter("-method").map(|word| word.text.as_str()),
            call.parameter("-body -infile -form").is_some(),
        ),
        "gh" | "glab" if call.verb().is("api") && call.has_word("graphql") => (
            None,
            call.texts()
                .any(|text| text.trim_start_matches("query=").trim_start().starts_with("mutation")),
        ),
        "gh" | "glab" if call.verb().is("api") => {
            (call.value("-X --method"), call.has("-f -F --field --raw-field --input"))
        }
        _ => return false,
    };
    method.map_or(has_body, is_writing)
}
