//! Paths as text, separated by `/`. Nothing here touches a file system.

/// The last part of `path`. A trailing slash is ignored.
pub fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    // Most are short, and a plain loop is faster on those than `rsplit`.
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// All before the last slash, or nothing.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// All after the `://` of a URL, or the whole text.
pub fn without_scheme(url: &str) -> &str {
    url.split_once("://").map_or(url, |(_, rest)| rest)
}

/// Whether pytest would collect the file. Other code runs it only by naming it.
pub fn is_test(path: &str) -> bool {
    file_name(path).starts_with("test_") || path.split('/').any(|folder| folder == "tests")
}

/// `path` without `.`, doubled slashes and `..`, and whether a `..` led above its start.
/// A `..` stays after a part that `is_unknown`, because such a part may be several folders.
pub fn normalize(path: &str, is_unknown: impl Fn(&str) -> bool) -> (String, bool) {
    let may_change = |pair: &[u8]| matches!(pair, b"//" | b"/.");
    if !path.starts_with('.') && !path.ends_with('/') && !path.as_bytes().windows(2).any(may_change) {
        return (path.to_owned(), false);
    }
    let (mut parts, mut escapes) = (Vec::new(), false);
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_none_or(|last: &&str| !is_unknown(last) && *last != "..") => {
                escapes |= parts.pop().is_none();
            }
            name => parts.push(name),
        }
    }
    (format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/")), escapes)
}

/// `relative` seen from `folder` of a repository. `None` if it leaves the repository.
pub fn join_path(folder: &str, relative: &str) -> Option<String> {
    let (path, escapes) = normalize(format!("{folder}/{relative}").trim_start_matches('/'), |_| false);
    (!escapes && !relative.starts_with('/')).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_path_stays_in_the_repository() {
        assert_eq!(join_path("a/b", ".././c//d").as_deref(), Some("a/c/d"));
        assert_eq!([join_path("a", "../../c"), join_path("a", "/c")], [None, None]);
    }

    #[test]
    fn a_parent_step_stays_after_an_unknown_part() {
        assert_eq!(normalize("/a/../$X/../b/", |part| part.contains('$')).0, "/$X/../b");
    }
}
