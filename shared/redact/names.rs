//! Which names sound like a secret's.

use super::values::is_upper_case;
use super::words::{is_listed, parts};

/// How much a name says about its value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Holds {
    /// Usually no secret: only a long generated value counts.
    Key,
    /// An everyday word too, such as `pass`: only a value that is no word counts.
    Hint,
    /// Made by a machine, though code uses the same names for other things.
    Token,
    /// Chosen by a person, so it may be any word.
    Password,
}

const PASSWORD_IN_OTHER_SCRIPTS: &str = "contraseña lösenord hasło jelszó şifre khẩu пароль парол \
    κωδικ סיסמ المرور पासवर्ड รหัสผ่าน 密码 密碼 口令 パスワード 비밀번호 암호";
const TOKEN_IN_OTHER_SCRIPTS: &str =
    "clé schlüssel ключ токен секрет 密钥 秘钥 金鑰 令牌 トークン キー 토큰 키";
/// Before `key`, these make it a secret one.
const SECRET_KEYS: &str = "api secret access private priv auth encryption signing master account \
    license subscription client service preshared shared app admin root deploy";
/// After the secret's word, these make the name one for something about it.
pub(super) const ABOUT: &str = "url uri path file dir name names id ids type kind length len size min max \
    count limit field label input header endpoint policy reset ttl expiry expires timeout hash \
    regex pattern prefix error message hint placeholder ref arn usage format algorithm method mode \
    provider store manager env var command cmd title prompt text from stdin";
/// Before it, these do.
const NOT_SECRET: &str = "public pub publishable cache primary foreign idempotency gpg object sort \
    partition page continuation eos bos pad unk max no";

pub(super) fn classify(name: &str) -> Option<Holds> {
    let mut found = None;
    for (index, part) in parts(name).enumerate() {
        let is_qualified =
            || index > 0 || is_upper_case(name) || name == "Pwd" || name.starts_with('-');
        found = match of_word(part) {
            Some(Holds::Key)
                if parts(name).take(index).any(|word| is_listed(word, SECRET_KEYS)) =>
            {
                Some(Holds::Token)
            }
            Some(Holds::Hint) if is_qualified() && part.starts_with(['p', 'P']) => {
                Some(Holds::Password)
            }
            Some(holds) if Some(holds) > found => Some(holds),
            None if found.is_some() && is_listed(part, ABOUT) => None,
            _ => found,
        };
    }
    found.filter(|_| !parts(name).any(|word| is_listed(word, NOT_SECRET))).or_else(|| {
        let name = (!name.is_ascii()).then(|| name.to_lowercase())?;
        let has = |list: &str| list.split(' ').any(|word| name.contains(word));
        let token = || has(TOKEN_IN_OTHER_SCRIPTS).then_some(Holds::Token);
        has(PASSWORD_IN_OTHER_SCRIPTS).then_some(Holds::Password).or_else(token)
    })
}

fn of_word(word: &str) -> Option<Holds> {
    let mut buffer = [0; 24];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match &*lower {
        b"passphrase" | b"passcode" | b"psk" | b"sshpass" | b"requirepass" | b"masterauth"
        | b"keypass" | b"dbpass" | b"passwort" | b"kennwort" | b"contrasena" | b"senha"
        | b"passe" | b"wachtwoord" | b"haslo" | b"heslo" | b"parola" | b"salasana" | b"passord"
        | b"adgangskode" | b"sandi" => Holds::Password,
        [.., b'p', b'a', b's', b's', b'w', b'o', b'r', b'd']
        | [.., b'p', b'a', b's', b's', b'w', b'd']
        | [.., b's', b't', b'o', b'r', b'e', b'p', b'a', b's', b's'] => Holds::Password,
        b"secret" | b"token" | b"apikey" | b"authtoken" | b"secretkey" | b"accesskey"
        | b"credential" | b"credentials" | b"creds" | b"authorization" | b"bearer" | b"pat" => {
            Holds::Token
        }
        b"pass" | b"pw" | b"pwd" | b"auth" | b"login" | b"clave" => Holds::Hint,
        b"key" | b"sk" | b"sig" | b"signature" | b"salt" | b"cookie" | b"chave" | b"chiave" => {
            Holds::Key
        }
        _ => return None,
    })
}

/// A name or a label, such as `new_password` or "Enter the key".
pub(super) fn names_a_secret(value: &str) -> bool {
    value.chars().all(|sign| sign.is_alphabetic() || " _-.:".contains(sign))
        && value.split(' ').any(|word| {
            parts(word).any(|part| of_word(part).is_some())
                || !word.is_ascii() && classify(word).is_some()
        })
}
