//! In a sample, `«…»` marks what must go, and `~` is dropped: it splits each fake credential so
//! that no secret scanner takes it for a real one.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const FAKE: &str = "Fake0Fake1Fake2Fake3Fake4Fake5Fake6Fake7Fake";

/// What `RANDOM` stands for in a sample.
const RANDOM: &str = "q7FakeZx3Lm9Vb2Nw8Rt5Yh1Kd6Gs4Jp0Xc7Tu3B";

const SAMPLES: &[&str] = &[
    "«<Private>two\nlines</PRIVATE>»",
    "«-----BEGIN RSA PRI~VATE KEY-----\nFAKE\nAb==\n-----END RSA PRI~VATE KEY-----»",
    "postgres://app:«p@ss-w0rd»@db.example/app",
    "-H 'Authorization: Basic «ZmFrZTpmYWtl»'",
    "mysql://root:«Xk9/fake2vL7z»@db/app",
    "SHOP_SK=«0a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f»",
    "Bearer «FAKE»",
    "Cookie: «a=b; sid=FAKE» is sent",
    "curl -s -u admin:«fake-pw» https://example.com",
    "login --password «swordfish» --verbose",
    "mysql -u root -p«swordfish» app",
    "echo '«swordfish»' | sudo -S apt update",
    "DB_PASSWORD=«swordfish» make",
    "the password is «hunter2».",
    "machine a login b password «hunter2»",
    "IDENTIFIED BY '«swordfish»';",
    "<password>«swordfish»</password>",
    r#"{"password": "«a\"b c1»", "user": "ann"}"#,
    r#"-d "{\"api_key\": \"«FAKE»\"}""#,
    "new Client(\"«RANDOM»\"); DATABASE_URL: «RANDOM==»",
    "DB_PASSWORD_PROD=«swordfish» API_KEY_2=«0a1b2c3d4e5f» DB_PW=«Ab3;x9Kw»",
    "- name: DB_PASSWORD\n  value: «swordfish»\n<add key=\"SmtpPassword\" value=\"«swordfish»\" />",
    "variable \"db_password\" {\n  type = string\n  default = \"«swordfish»\"\n}",
    "api_key: str = \"«fake-1234»\"; page.fill(\"#password\", \"«swordfish»\")",
    "password: |\n  «Sw0rd!fish»\nENV DB_PASSWORD «swordfish»",
    "here is my api key: «0a1b2c3d4e5f6a7b8c9d», and the password for staging is «Sw0rdfish»",
    "Secret access key\n«0a1b2c3d4e5f6a7b8c9d»",
    "Passwort: «hunter2», пароль: «hunter2», 密码：«hunter2», mot de passe : «hunter2»",
    "auth=(\"ann\", \"«Sw0rd!fish»\"), app:«swordfish»@tcp(db:3306)/app",
    "auth=('ann','«Zx9cV6bN3m»'), smtp.login(self.user, '«swordfish»'), login(u, \"«Zx9cV6bN3m»\")",
    "signIn(page,\n  'ann@example.com',\n  '«sword fish»'); 'auth' => ['ann', '«Zx9cV6bN3m»']",
    "changePassword(email, \"«swordfish»\", \"«catfish»\")",
    "Passphrase: «The Quick Brown Fox», \"passphrase\": \"«Correct Horse Battery»\"",
    "passphrase: «correct horse battery staple»",
    "wifi:\n  password: «Tr0ub4dor horse staple» # since May\n  ssid: home",
    "My passphrase is «correct horse battery staple». BORG_PASSPHRASE=«correct horse battery»",
    "PGPASSWORD=«swordfish» psql shop ann",
    "db.example.com:5432:shop:ann:«swordfish»\n*:*:*:ann:«sword\\:fish;»",
    "echo \"10.0.0.7:25060:shop:ann:«Zx9cV6bN3m»\" >> .pgpass",
    "password reset to «BlueHorse7», and password reset for ann: «BlueHorse2024»",
    "htpasswd -b users ann «Sw0rd!fish»",
    "db:\n  password: «swordfish»\r\n  user: ann",
    "> POSTGRES_PASSWORD: «Swordfish»\n> next",
    "password = \"«correct horse battery»\"",
    "password=\"«P@ssword!»\"",
    "password: «contraseña1»",
    "密码 password=«hunter2»。然后",
    "**Password:** «hunter2»",
    "export SECRET_KEY=«supersecretkey» && run",
    "DB_PASS=«a.b.c»",
    "PASS=«swordfish»",
    "STRIPE_KEY=«FAKE»",
    "aws_secret_access_key = «fAkeFAKEfaKE/K7FAKE/fAkEfaKEFAKEFAKEKEY»",
    "aws configure set aws_secret_access_key «FAKE»",
    "client_secret: '«averyfakevalue»'",
    "$env:API_TOKEN = '«FAKE»'",
    "'secret' => '«fake-1234»',",
    "token := \"«FAKE»\"",
    "GITHUB_TOKEN=«0123456789abcdef»",
    "X-Api-Key: «FAKE»",
    "--token=«FAKE» --verbose",
    "https://example.com/?access_token=«FAKE»&page=2",
    "https://«FAKE»@example.com/a.git",
    "-d 'password=«a&b1»&scope=all'",
    "redis://:«swordfish»@cache",
    "Server=db;Pwd=«swordfish»;Database=app",
    "sshpass -p '«sword fish»' ssh -p 22 host",
    "ssh db \"mysql -p«swordfish» app\"",
    "mysql -e 'use shop; show tables' -p«swordfish» app",
    r#"sh -c "mysql -e \"select 1 | 2;\" -p«swordfish»""#,
    r#"mysql -e "select \"a\" ; select 'b' ;" -p«swordfish»"#,
    "mysql -e 'select \"find x\"' 2>&1 -p«swordfish»",
    r"docker login -u R\&D -p «swordfish»",
    "docker login \\\n  -u ann \\\r\n  -p «swordfish» registry",
    "docker run -p3306:3306 mysql mysql -h db -p«swordfish»",
    "/usr/local/mysql/bin/mysqldump -uroot -p«swordfish» app",
    r#""C:\Program Files\MySQL\bin\mysql.exe" -u root -p«swordfish»"#,
    "mariadb-dump\t-p«swordfish» app; 7z a -p«swordfish» a.7z",
    "mongodump -u ann -p «swordfish» && helm registry login -p «swordfish» host",
    "docker exec db /opt/mssql-tools/bin/sqlcmd -U sa -P '«Sw0rd!fish»' -Q 'select 1'",
    "unzip -P «swordfish» a.zip; ssh-keygen -p -P «swordfish» -N '«new sword fish»'",
    "valkey-cli -a «swordfish»; redis-cli --pass «swordfish»; redis-server --requirepass «swordfish»",
    "requirepass «hunter2»",
    "sshpass -p «switch» ssh host; mysql -p«will»; redis-cli -a '«option»'",
    "docker run redis redis-cli -a «12345»; docker run img sshpass -p «12345» ssh host",
    "mongo admin -u ann -p «swordfish»; ./mysql -p«swordfish»; ipmitool -Uann -P«swordfish»",
    r#"{"command":"cd app\nsshpass -p «swordfish» ssh h\nmysql -p«swordfish»"}"#,
    "\x1b[32mdocker login -u ann -p «swordfish»; ${CLI:-redis-cli -a «swordfish» }",
    "docker login -u ann \\\n-p «swordfish»; sshpass -p «1234:5678» ssh host",
    "mongo -u ann -p «swordfish» app; echo «swordfish» | sudo -kS true",
    "./gradlew zip -PsigningPassword='«swordfish»'",
    "ldapsearch -x -w «swordfish»; gh secret set DB --body \"«swordfish»\"",
    "keytool -list -storepass «swordfish»; openssl rsa -passin pass:«swordfish» -in key",
    "curl -sSu ann:«swordfish» a; curl.exe -uann:«swordfish» b; http -a ann:«swordfish» c",
    "smbclient //host/share -U 'ann%«sword fish»'",
    "echo -n «swordfish» | docker login -u ann --password-stdin",
    "ssh host \"echo '«swordfish»'|sudo -S reboot\"",
    "echo \"ann:«swordfish»\" | sudo chpasswd",
    "echo «swordfish» \\\n  | sudo -S id; echo '«swordfish»' | \\\r\n  sudo \\\r\n  -S id",
    "echo \\\n  «swordfish» | sudo -S id; echo -n  «swordfish» | sudo -S id",
    "$ echo «swordfish» \\\n> | sudo \\\n> -S id\n$ docker login \\\n> -p «swordfish»",
    "echo «swordfish» | # as root; once\n  # and quietly\n  sudo -S id",
    "echo «swordfish» |\n\n  docker login \\\n  -u ann \\\n  --password-stdin",
    "echo «swordfish» | sudo -u bob -S id; echo «swordfish» |/usr/bin/sudo -p '' -E --stdin id",
    "echo «swordfish» | sudo ssh test-sudo sudo -S id; echo «swordfish» | sudo -Eu bob -S id",
    "echo «swordfish» | sudo -p 'Your word: ' -C 5 -S id; echo «swordfish» | ssh a \"sudo --stdin\"",
    "az login -p \"«Zq1;x9Kw»\" -p \"«Zq2&x9Kw»\"",
    "\"line\\n«ghp~_FAKE»\"",
    "a «<private>b <private>c</private> d</private>» e",
    "> «-----BEGIN OPENSSH PRI~VATE KEY-----\n> FAKE\n> FAKE»\n\nThat is all I have.",
    "«-----BEGIN RSA PRI~VATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nFAKE\nAb»\n\nWhy?",
    "\"«-----BEGIN PRI~VATE KEY-----\\nFAKE\\n-----END PRI~VATE KEY-----»\\n\"",
];

const ORDINARY: &[&str] = &[
    "a \\<private> escape, the `<private>` tag",
    "it opens with -----BEGIN PRI~VATE KEY----- and goes on",
    "sk-~ant-your-key-goes-in-here",
    "sk-~proj-...",
    "pk_~live_FAKE",
    "task-list-of-2024-01-15-and-more sk-learn-pipeline-with-a-long-name",
    "ghp~_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "glpat-short",
    "ASIA_PACIFIC_REGION_NAME",
    "AIza...",
    "ya29.token",
    "xoxb-your-bot-token",
    "SG.Mail.Helpers.CreateSingleEmail",
    "hvs.example.com",
    "npm_config_registry_for_the_whole_workspace",
    "hf_hub_download_with_a_very_long_name",
    "lin_api_client_for_the_whole_workspace",
    "AGE-SECRET-KEY-1...",
    "eyJ~hbGciOiJIUzI1NiJ9",
    "fe80::AA01",
    "https://hooks.slack.com/services/YOUR/WEBHOOK/URL",
    "ssh://git@example.com:22/a.git http://localhost:3000/@vite",
    "Authorization: Bearer $TOKEN",
    "bearer authentication",
    "Cookie: theme=dark",
    "docker run -u 1000:1000 app",
    "the --password flag, --password-stdin x",
    "mkdir -p src; mysql -p app",
    "echo whoami | sudo -s",
    "password = os.environ[\"X\"]",
    "the password is required",
    "password reset",
    "password reset flow: ResetPasswordV2",
    "Forgot password: send reset email\nPassword: needs better validation\nBad passphrase: try again later",
    "The passphrase is wrong every time. Wrong password: show error message twice",
    "useAuth(user, 'admin'), trackLogin(user.id, 'google'), authenticate('jwt', 'session')",
    "'password' => ['required', 'max:255'], \"auth\": [\"src/auth.ts\", \"src/login2.ts\"]",
    "src/main.rs:1543:error:unused:variable",
    "password: hashed with bcrypt\nPassword: at least 8 characters\npassphrase: leave it empty",
    "failed to read password: inappropriate ioctl device\nPassword: stored securely elsewhere",
    "passphrase: the secret that unlocks a key\nprint(\"Passphrase: \" + name + \"!\")",
    "requireAuth('admin', 'editor'), get_password('mail', 'ann'), auth: ['basic', 'digest']",
    "the password is stored somewhere else\npassword = await ask user()",
    "login(request, user), login(page, 'ann@example.com'), login('ann', password), auth('jwt')",
    "login(\"ann\", \"$PW\"), login (\"once\", \"twice\"), create_token(user, \"refresh\")",
    "hostname:port:database:username:password localhost:5432:shop:ann:<password>",
    "src/a.rs:1234:17:error:unused1 user:1234:cart:items:total 2001:4860:abcd:ef01:ab12cd:1",
    "it is identified by name",
    "<password>${env.PW}</password>",
    "TestInstallHooks_PreservesUserHooksOnSameType, **Password Reset** (seemed complete)",
    "request_id: req_RANDOM, https://docs.example.com/d/RANDOM/edit, sha512-RANDOM==",
    "ssh-ed25519 RANDOM ann@host\n-----BEGIN CERTIFICATE-----\nRANDOM\n-----END CERTIFICATE-----",
    "restored from key: mise-linux-x64-f804a68745ce7318dacd9fc03814b81b",
    "the token bug came in with 2b0b822cd15d6c15b0f00a089f86d081884c7d65",
    "password: SecretStr\nPASSWORD_MIN_LENGTH=12 \"password\": \"Mot de passe\"",
    "change the password sha256 hashing to argon2; all 42 tests pass on x86_64",
    "npm i react@18.2.0; mailto:Ann2@example.com; nginx:Alpine3@sha256:9f86d081",
    "I added a <private> element.\n\nThe catch is this.",
    "session_token: 958f9d9b674d9298\nsha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "SESSION_TOKEN=958f9d9b674d9298 wrapup show --token 958f9d9b674d9298",
    "commit 2b0b822cd15d6c15b0f00a089f86d081884c7d65, id 123e4567-e89b-12d3-a456-426614174000",
    "token: String, password: Option<String>, secret: &str, api_key: u64",
    "password: string\ntoken: Token\n",
    "connect(user=user, password=password, token=self.token)",
    "let token = lexer.next_token(); if password == other { Token::Word }",
    "PASSWORD=sys.argv[1]",
    "auth = base64.b64encode(login.encode()), private_key: x25519_new_private_key,",
    "BAD_TOKEN = 0x8004400a",
    "Authorization: OAuth realm=\"Example\"",
    "API_KEY=$API_KEY TOKEN=${TOKEN} PASSWORD=%PW% SECRET=$(cat f)",
    "api_key: <your-key>, token: \"{{ token }}\", password: \"********\"",
    "API_KEY=\nPASSWORD= make",
    "max_tokens: 4096, MAX_TOKEN=100000, PWD=/home/ann",
    "print(\"Password:\" + name + \"!\")",
    "\"password\": \"Password is required\"",
    "password_file: /run/secrets/db, private_key: ./id_rsa",
    "Fix the token: refresh it before it expires.",
    "--- PASS: TestGetSessionByID (0.07s)",
    "credentials: 'same-origin', token = \"identifier\"",
    "postgres://user:password@localhost:5432/db",
    "docker login -u 'ann' registry; mkdir 'a b' -p build && ssh \"host\" -p 2222",
    "sh -c \"docker login registry\"; echo \"then mkdir -p build\"",
    "docker login registry\nmkdir -p build",
    "wget https://example.com/a.zip -P downloads; ssh-keygen -t ed25519 -N '' -f key",
    "podman run --name mongo -p 27017:27017 mongo; mysql -P 3306; redis-cli -p 6379",
    "sshpass -e ssh -p 2222 host; cp my-mongo -p backup; openssl rsa -passin env:PW",
    "echo hello | sudo --preserve-env=HTTPS_PROXY tee f; echo hello | sudo -uSam tee f",
    "echo hello | sudo -u bob sort -S 1G; echo hello | sudo pacman -S vim",
    "echo $PW | sudo -S true; echo hello | tee log; sudo -S true; echo done || sudo -S true",
    "echo hello\n| sudo -S true\necho hello | tee log\nsudo -S true; echo done ||\n sudo -S true",
    "echo hello | # not sudo -S\n  tee log",
    "| greet | echo hello |\n\nThen run gh secret set.",
    "curl -fsS https://example.com\nrsync -avu web1:/srv/app .",
    "docker exec mongo mkdir -p backup; ssh mongo -p 2222; mvn -Dformat=zip -Prelease",
    "go test ./pkg/mysql -parallel 4; gcc a.c -I/usr/include/mysql -pthread",
    "CFLAGS=-I/usr/include/mysql -pthread",
    "the sqlcmd -P flag, or keytool with -storepass and -keypass",
    "Select-String \"mysql\" -path notes.txt",
    "docker run --name mysql \\\n -p127.0.0.1:3306:3306/tcp mysql; find / -name mysql -print0",
];

fn redactor(patterns: &[&str]) -> Redactor {
    let patterns = patterns.iter().map(ToString::to_string).collect();
    Redactor::new(&config::Redact { enabled: true, patterns })
}

/// `FAKE` is expanded only where it stands alone.
fn assemble(sample: &str) -> String {
    let whole_word = Regex::new(r"(\\n|_|\b)FAKE\b").unwrap();
    whole_word
        .replace_all(sample, format!("${{1}}{FAKE}"))
        .replace("RANDOM", RANDOM)
        .replace(['~', '«', '»'], "")
}

fn expected(sample: &str) -> String {
    let parts = sample.split(['«', '»']).enumerate();
    parts.map(|(at, part)| if at % 2 == 1 { MARK.into() } else { assemble(part) }).collect()
}

fn samples() -> impl Iterator<Item = &'static str> {
    prefixes::PREFIXES.iter().map(|row| row.sample).chain(SAMPLES.iter().copied())
}

#[test]
fn every_prefix_finds_its_own_sample() {
    for row in prefixes::PREFIXES {
        assert_eq!(redactor(&[]).find(&assemble(row.sample)), Some(row.kind));
    }
}

#[test]
fn a_private_tag_that_the_user_leaves_open_hides_the_rest() {
    assert_eq!(redactor(&[]).redact_typed("a <private>never\nclosed"), "a [REDACTED]");
}

#[test]
fn only_the_secret_goes_alone_and_inside_other_text() {
    let mut wrong = Vec::new();
    for sample in samples() {
        for sample in [sample.to_owned(), format!("Voilà:\n{sample}\n\nAnd so on, déjà vu.")] {
            let clean = redactor(&[]).redact(&assemble(&sample)).into_owned();
            if clean != expected(&sample) || redactor(&[]).find(&clean).is_some() {
                wrong.push((sample, clean));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn near_misses_code_and_prose_survive() {
    let texts = ORDINARY.iter().copied().map(assemble);
    let clean = |text: String| redactor(&[]).find(&text).map(|kind| format!("{kind}: {text}"));
    assert_eq!(texts.filter_map(clean).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_secret_longer_than_is_judged_goes_whole() {
    let long = FAKE.repeat(200);
    for lead in ["TOKEN=", "Authorization: Bearer ", "password: \""] {
        assert_eq!(redactor(&[]).redact(&format!("{lead}{long} end")), format!("{lead}{MARK} end"));
    }
}

#[test]
fn length_hides_neither_a_flag_nor_a_closing_quote() {
    let (sql, flags) = ("select 1; ".repeat(900), "--ignore-table shop.log ".repeat(300));
    for sample in [
        format!("mysql -e '{sql}' -p«swordfish» app"),
        format!("docker exec mongo mysqldump {flags}-p«swordfish» app"),
        format!("password: \"«{}»\" end", "sword fish\\n".repeat(900)),
    ] {
        assert_eq!(redactor(&[]).redact(&assemble(&sample)), expected(&sample));
    }
    let prose = format!("The login {} so run mkdir -p build", "keeps on failing ".repeat(30));
    assert_eq!(redactor(&[]).find(&prose), None);
}

#[test]
fn no_secret_stays_however_many_uncover_one_another() {
    let long = FAKE.repeat(6);
    for (lead, secret) in [
        ("az login", " -p \"Zq1;x9Kw\"".to_owned()),
        ("az login", format!(" -p {long}")),
        ("curl ", format!("\n -u a:{long}")),
        ("keys ", assemble("AKIA~FAKEXFAKEXFAKEX0").repeat(2)),
        ("keys ", "password=\"Zq1x9Kw\"".to_owned()),
    ] {
        let text = format!("{lead}{}\nthe end", secret.repeat(12));
        let clean = redactor(&[]).redact(&text);
        assert_eq!(redactor(&[]).find(&clean), None, "{clean}");
        assert!(clean.starts_with(lead) && clean.ends_with("\nthe end"), "{clean}");
    }
}

#[test]
fn the_users_patterns_apply_and_leave_marks_alone() {
    let redactor = redactor(&[r"ACME-\d+", "[A-Z]{8}", "x*", "colou?r9", "(?i)müller"]);
    assert_eq!(redactor.redact("ACME-12, color9, MÜLLER"), "[REDACTED], [REDACTED], [REDACTED]");
    assert!(matches!(redactor.redact("a [REDACTED] b"), Cow::Borrowed(_)));
}

#[test]
fn a_pattern_matches_however_its_accents_and_spaces_were_saved() {
    let saved = "Mu\u{308}ller\u{A0}AG";
    assert_eq!(redactor(&[saved]).redact(&format!("Müller AG, {saved}")), "[REDACTED], [REDACTED]");
}

#[test]
fn a_pattern_is_not_compiled_until_its_literal_is_seen() {
    let redactor = redactor(&[r"\bACME-\d+"]);
    redactor.redact("a token, a key");
    assert!(redactor.patterns[0].regex.get().is_none());
}

#[test]
fn turned_off_it_still_finds() {
    let redactor = Redactor::new(&config::Redact { enabled: false, patterns: Vec::new() });
    assert_eq!(redactor.redact("PASSWORD=hunter2"), "PASSWORD=hunter2");
    assert_eq!(redactor.find("PASSWORD=hunter2"), Some("named secret"));
}

/// Pieces of the samples, cut anywhere, among arbitrary characters.
fn scrambled() -> impl Strategy<Value = String> {
    let samples: Vec<_> = samples().map(assemble).collect();
    let cut = |(sample, skip, take): (String, usize, usize)| {
        sample.chars().skip(skip.saturating_sub(20)).take(take).collect()
    };
    let piece = (prop::sample::select(samples), 0..50_usize, 0..120_usize).prop_map(cut);
    prop::collection::vec(prop_oneof![3 => piece, 1 => any::<char>().prop_map(String::from)], 0..8)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_redacted_once_and_for_all(text in scrambled()) {
        let redactor = redactor(&[]);
        let clean = redactor.redact(&text);
        prop_assert_eq!(redactor.redact(&clean), clean.as_ref());
    }
}
