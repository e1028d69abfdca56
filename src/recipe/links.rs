//! Links to recipes, as people write them. None is ever fetched: each only names something to ask GitHub about.

use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::RecipeRepo;
use super::repository::without_extension;
use super::rules::RULES;
use crate::facts::upstream::Address;
use crate::syntax::paths::file_name;

/// An address is taken whole, so that no part of one on another host is mistaken for a link.
static CANDIDATES: LazyLock<Regex> = LazyLock::new(|| {
    let rest = r#"[!-~&&[^<>()\[\]"'`|]]"#;
    let pattern = format!(r"(?is)<!--.*?-->|https?://{rest}+|[a-z0-9_.-]+/[a-z0-9_.-]+#[0-9]+|[a-z0-9_.@-]+/{rest}*");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub address: Address,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Pull(&'static RecipeRepo, u64),
    /// A revision and a path, not yet told apart, since both may hold slashes.
    File(&'static RecipeRepo, String),
    /// A published page: the places where its source may be, from their roots and without an extension.
    Page(Vec<(&'static RecipeRepo, String)>),
    /// Any other part of a recipe repository.
    Other(&'static RecipeRepo),
    Fork(&'static RecipeRepo),
    /// A pull request of this unrelated repository.
    Foreign(String),
}

pub fn references(text: &str) -> Vec<Reference> {
    let text = text.replace('\\', "");
    let found = CANDIDATES.find_iter(&text).filter_map(|found| reference(found.as_str()));
    found.unique_by(|reference| reference.address.url.to_lowercase()).collect()
}

impl Reference {
    /// Whether the link could count as a recipe.
    pub fn names_a_recipe(&self) -> bool {
        matches!(self.target, Target::Pull(..) | Target::File(..) | Target::Page(_))
    }
}

impl Target {
    /// `owner/name`. For a fork, that of its original.
    pub fn repository(&self) -> &str {
        match self {
            Self::Pull(known, _) | Self::File(known, _) | Self::Other(known) | Self::Fork(known) => &known.name,
            Self::Page(places) => places.first().map_or("", |(known, _)| &known.name),
            Self::Foreign(name) => name,
        }
    }
}

fn reference(text: &str) -> Option<Reference> {
    let text = text.trim_end_matches(|letter: char| ".,;:!?*_~".contains(letter));
    if let Some((repository, number)) = text.split_once('#')
        && let (Some((owner, name)), Ok(_)) = (repository.split_once('/'), number.parse::<u64>())
        && !owner.contains(['.', ':'])
    {
        return on_github(&[owner.trim_start_matches('_'), name, "pull", number]);
    }
    let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("https://{text}") }).ok()?;
    let path = percent_decode_str(url.path()).decode_utf8().ok()?;
    let parts = path.split('/').filter(|part| !part.is_empty()).collect_vec();
    let is_plain = |part: &&str| part.chars().all(|letter| letter.is_alphanumeric() || "-_.+@ ".contains(letter));
    if url.port().is_some() || !parts.iter().all(is_plain) {
        return None;
    }
    match (url.host_str()?, parts.as_slice()) {
        ("github.com" | "www.github.com", _) => on_github(&parts),
        ("raw.githubusercontent.com", [owner, name, rest @ ..]) => {
            on_github(&[&[*owner, *name, "blob"], rest].concat())
        }
        (host, _) => on_site(host, &parts.join("/")),
    }
}

fn on_github(parts: &[&str]) -> Option<Reference> {
    let [owner, name, rest @ ..] = parts else { return None };
    let written = format!("{owner}/{name}");
    let upstream = RecipeRepo::named(&written);
    let original = RecipeRepo::all().iter().find(|known| file_name(&known.name).eq_ignore_ascii_case(name));
    let repository = upstream.map_or(written, |upstream| upstream.name.clone());
    let address = |label, tail: &str| address(label, "github.com", &format!("{repository}/{tail}"));
    let (address, target) = match rest {
        ["pull" | "pulls" | "issues", number, ..] => {
            let number = number.split('.').next()?.parse().ok()?;
            let target =
                upstream.map_or(Target::Foreign(repository.clone()), |upstream| Target::Pull(upstream, number));
            (address(format!("{repository}#{number}"), &format!("pull/{number}")), target)
        }
        ["blob" | "tree" | "raw" | "edit" | "blame", path @ ..] => {
            let path = path.join("/").trim_start_matches("refs/heads/").to_owned();
            (address(format!("{repository}/{path}"), &format!("blob/{path}")), Target::File(original?, path))
        }
        _ => (address([&[repository.as_str()], rest].concat().join("/"), &rest.join("/")), Target::Other(original?)),
    };
    Some(Reference { address, target: original.filter(|_| upstream.is_none()).map_or(target, Target::Fork) })
}

fn on_site(host: &str, path: &str) -> Option<Reference> {
    let site = RULES.sites.iter().find(|site| site.host == host)?;
    let page = without_extension(site.prefix.iter().find_map(|prefix| path.strip_prefix(prefix))?);
    let places = site.places.iter().filter_map(|place| {
        Some((RecipeRepo::named(&place.repository)?, place.path.replace("{}", page.trim_end_matches("/index"))))
    });
    let places = places.collect_vec();
    let target = if page.contains('/') { Target::Page(places) } else { Target::Other(places.first()?.0) };
    Some(Reference { address: address(format!("{host}/{path}"), host, path), target })
}

fn address(label: String, host: &str, path: &str) -> Address {
    Address { label, url: format!("https://{host}/{}", path.replace(' ', "%20")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let shown = |reference: Reference| match reference.target {
            Target::Pull(repository, number) => format!("pull {} {number}", repository.name),
            Target::File(repository, path) => format!("file {} {path}", repository.name),
            Target::Page(places) => format!("page {}", places.iter().map(|(_, path)| path).join(" ")),
            Target::Other(_) => "other".to_owned(),
            Target::Fork(_) => "fork".to_owned(),
            Target::Foreign(repository) => format!("foreign {repository}"),
        };
        references(text).into_iter().map(shown).join(", ")
    }

    #[test]
    fn a_pull_request_is_found_however_it_is_written() {
        for text in [
            "- vllm-project/recipes#12.",
            "[vllm-project/recipes#12](https://github.com/vllm-project/recipes/pull/12/files#diff-1)",
            "**<HTTPS://GitHub.com/VLLM-project/recipes/pull/12/>**",
            "配方：https://github.com/vllm-project/recipes/pull/12。谢谢",
            "see `github.com/vllm-project/recipes/pull/12?w=1`,\r\nand/or",
            "_vllm-project/recipes#12_",
        ] {
            assert_eq!(read(text), "pull vllm-project/recipes 12", "{text}");
        }
    }

    #[test]
    fn files_and_pages_become_paths() {
        let cases = [
            ("https://recipes.vllm.ai/org/Owl-5.2?hardware=mi355x).", "page models/org/Owl-5.2"),
            ("https://docs.vllm.ai/projects/recipes/en/latest/Org/Owl-5\\_2.html#amd", "page Org/Owl-5_2"),
            (
                "https://docs.sglang.io/cookbook/autoregressive/Org/Owl%2D5.2#hw=b200",
                "page cookbook/autoregressive/Org/Owl-5.2",
            ),
            ("https://cookbook.sglang.io/docs/a/Org/Owl", "page cookbook/a/Org/Owl docs/a/Org/Owl"),
            (
                "https://raw.githubusercontent.com/vllm-project/recipes/refs/heads/main/Org/Owl.md",
                "file vllm-project/recipes main/Org/Owl.md",
            ),
            ("https://github.com/sgl-project/sglang/blob/a/b/docs/x.mdx#L3", "file sgl-project/sglang a/b/docs/x.mdx"),
            ("https://recipes.vllm.ai/", "other"),
            ("https://github.com/vendor/recipes/pull/3", "fork"),
            ("vllm-project/vllm#5", "foreign vllm-project/vllm"),
        ];
        cases.iter().for_each(|(text, expected)| assert_eq!(read(text), *expected, "{text}"));
    }

    #[test]
    fn look_alikes_are_no_links() {
        for text in [
            "https://recipes.vllm.ai.example.invalid/org/Owl",
            "https://recipes.vllm.ai@example.invalid/org/Owl",
            "https://example.invalid/recipes.vllm.ai/org/Owl?x=vllm-project/recipes#12",
            "example.invalid/github.com/vllm-project/recipes/pull/12",
            "<!-- vllm-project/recipes#12 -->",
        ] {
            assert_eq!(read(text), "", "{text}");
        }
    }
}
