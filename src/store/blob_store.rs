//! Large JSON values, cut into pieces that are stored once, by hash.
//!
//! The cuts depend on size alone, so this knows nothing of `Facts`. A long string, such as a file, is a piece. A large
//! object, such as a tree, is cut after the keys whose hash says so, and a commit then changes only a few pieces.

use std::collections::{BTreeMap, HashMap};

use anyhow::Context;
use aws_lc_rs::digest::{SHA256, digest};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use sqlx::AssertSqlSafe;

use super::{Store, placeholders};

/// The only key of an object that refers to one piece, or to the entries of several. JSON escapes the NUL.
const PIECE: &str = "\0piece";
const ENTRIES: &str = "\0entries";

const MAX_INLINE_TEXT_LEN: usize = 512;
const ENTRIES_PER_PIECE: usize = 64;
const HASHES_PER_QUERY: usize = 500;
const PIECES_PER_INSERT: usize = 32;

/// JSON text by its hash.
#[derive(Default)]
struct Pieces(BTreeMap<String, String>);

impl Pieces {
    fn add(&mut self, value: &Value) -> String {
        let text = value.to_string();
        let hash = hex::encode(digest(&SHA256, text.as_bytes()));
        self.0.insert(hash.clone(), text);
        hash
    }

    fn cut(&mut self, value: Value) -> Value {
        match value {
            Value::String(ref text) if text.len() > MAX_INLINE_TEXT_LEN => json!({ PIECE: self.add(&value) }),
            Value::Array(items) => items.into_iter().map(|item| self.cut(item)).collect(),
            Value::Object(entries) => {
                // An object that looks like a reference is cut too, which escapes it.
                let whole = entries.len() <= ENTRIES_PER_PIECE && !entries.keys().any(|key| key.starts_with('\0'));
                let entries = entries.into_iter().map(|(key, item)| (key, self.cut(item))).collect_vec();
                if whole {
                    return Value::Object(entries.into_iter().collect());
                }
                let runs = entries.split_inclusive(|(key, _)| ends_a_piece(key));
                json!({ ENTRIES: runs.map(|run| self.add(&json!(run))).collect_vec() })
            }
            small => small,
        }
    }
}

fn ends_a_piece(key: &str) -> bool {
    let hash = key.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    ((hash ^ (hash >> 16)) as usize).is_multiple_of(ENTRIES_PER_PIECE)
}

/// The hashes that `value` refers to.
fn references(value: &Value) -> Vec<String> {
    match value {
        Value::Object(entries) => match (entries.get(PIECE), entries.get(ENTRIES)) {
            (Some(Value::String(hash)), _) => vec![hash.clone()],
            (_, Some(Value::Array(hashes))) => hashes.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            _ => entries.values().flat_map(references).collect(),
        },
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

fn join(value: &Value, pieces: &HashMap<String, Value>) -> Option<Value> {
    let piece = |hash: &Value| join(pieces.get(hash.as_str()?)?, pieces);
    match value {
        Value::Object(entries) if entries.contains_key(PIECE) => piece(entries.get(PIECE)?),
        Value::Object(entries) if entries.contains_key(ENTRIES) => {
            let mut whole = Map::new();
            for hash in entries.get(ENTRIES)?.as_array()? {
                whole.extend(serde_json::from_value::<Vec<(String, Value)>>(piece(hash)?).ok()?);
            }
            Some(whole.into())
        }
        Value::Object(entries) => entries.iter().map(|(key, item)| Some((key, join(item, pieces)?))).collect(),
        Value::Array(items) => items.iter().map(|item| join(item, pieces)).collect(),
        plain => Some(plain.clone()),
    }
}

impl Store {
    /// Stores the pieces that are new, and returns the hash of the whole.
    pub(super) async fn put_json(&self, value: Value) -> anyhow::Result<String> {
        let mut pieces = Pieces::default();
        let root = pieces.cut(value);
        let hash = pieces.add(&root);

        let hashes = pieces.0.keys().cloned().collect_vec();
        for (known, _) in self.select_contents("''", &hashes).await? {
            pieces.0.remove(&known);
        }
        // In order of hash, so that two writers cannot deadlock.
        for batch in pieces.0.into_iter().collect_vec().chunks(PIECES_PER_INSERT) {
            let rows = placeholders(batch.len(), 2);
            let sql = format!("INSERT INTO contents (hash, json) VALUES {rows} ON CONFLICT DO NOTHING");
            let insert = sqlx::query(AssertSqlSafe(sql));
            batch.iter().fold(insert, |insert, (hash, json)| insert.bind(hash).bind(json)).execute(&self.pool).await?;
        }
        Ok(hash)
    }

    pub(super) async fn get_json(&self, hash: &str) -> anyhow::Result<Value> {
        let mut pieces = HashMap::new();
        let mut wanted = vec![hash.to_owned()];
        while !wanted.is_empty() {
            let found = self.select_contents("json", &std::mem::take(&mut wanted)).await?;
            for (hash, json) in found {
                let piece = serde_json::from_str(&json)?;
                wanted.extend(references(&piece));
                pieces.insert(hash, piece);
            }
            wanted = wanted.into_iter().unique().filter(|hash| !pieces.contains_key(hash)).collect();
        }
        join(&json!({ PIECE: hash }), &pieces).context("a part of it is missing from the table `contents`")
    }

    async fn select_contents(&self, column: &'static str, hashes: &[String]) -> sqlx::Result<Vec<(String, String)>> {
        let mut found = Vec::new();
        for batch in hashes.chunks(HASHES_PER_QUERY) {
            let sql = format!("SELECT hash, {column} FROM contents WHERE hash IN {}", placeholders(1, batch.len()));
            let select = batch.iter().fold(sqlx::query_as(AssertSqlSafe(sql)), |select, hash| select.bind(hash));
            found.extend(select.fetch_all(&self.pool).await?);
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(value: &Value) -> (Option<Value>, Pieces) {
        let mut pieces = Pieces::default();
        let root = pieces.cut(value.clone());
        let parsed = pieces.0.iter().map(|(hash, text)| (hash.clone(), serde_json::from_str(text).unwrap()));
        (join(&root, &parsed.collect()), pieces)
    }

    fn tree(changed: &str) -> Value {
        let file = |number| (format!("benchmarks/{number}.sh"), if number == 7 { changed } else { "same" });
        (0..3000).map(file).collect()
    }

    #[test]
    fn values_come_back_whole_even_if_they_look_like_references() {
        let value = json!({ "tree": tree("a"), "file": ["\0x".repeat(900)], "forged": { PIECE: "0", ENTRIES: [1] } });
        let (joined, pieces) = round_trip(&value);
        assert_eq!(joined, Some(value));
        assert!(pieces.0.values().all(|text| !text.contains('\0')));
    }

    #[test]
    fn changing_one_file_of_a_tree_adds_one_piece() {
        let (before, after) = (round_trip(&tree("a")).1.0, round_trip(&tree("b")).1.0);
        assert!(before.len() > 20, "{} pieces", before.len());
        assert_eq!(after.keys().filter(|hash| !before.contains_key(*hash)).count(), 1);
    }
}
