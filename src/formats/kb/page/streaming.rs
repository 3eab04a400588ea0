//! React streams the slow parts of a page last, each as `<div hidden id="S:1">`, and a script moves them to the
//! `<template id="B:1">` that holds their place. Which parts come late varies, so this does what that script does.

use std::collections::HashMap;

use scraper::{ElementRef, Html, Node};

/// The number of a part that came late.
pub(super) fn late_part(element: ElementRef<'_>) -> Option<&str> {
    element.attr("hidden").and(element.attr("id"))?.strip_prefix("S:")
}

pub(super) fn settle(document: &mut Html) {
    let elements = || document.root_element().descendent_elements();
    let mut parts: HashMap<_, _> = elements().filter_map(|part| Some((late_part(part)?, part.id()))).collect();
    let slots = elements().filter(|slot| slot.value().name() == "template").filter_map(|slot| {
        let (kind, number) = slot.attr("id")?.split_once(':')?;
        Some((slot.id(), parts.remove(number)?, kind == "B"))
    });
    for (slot, part, has_fallback) in slots.collect::<Vec<_>>() {
        let (Some(place), Some(content)) = (document.tree.get(slot), document.tree.get(part)) else { continue };
        // Moving a part into itself would make a loop of the tree.
        if slot == part || place.parent().is_none() || place.ancestors().any(|ancestor| ancestor.id() == part) {
            continue;
        }
        // What shows meanwhile runs up to the comment that closes this boundary.
        let mut depth = 1;
        let fallback = place.next_siblings().take_while(|node| {
            match node.value() {
                Node::Comment(mark) if mark.starts_with('$') => depth += 1,
                Node::Comment(mark) if mark.starts_with("/$") => depth -= 1,
                _ => {}
            }
            has_fallback && depth > 0
        });
        let fallback: Vec<_> = fallback.map(|node| node.id()).collect();
        let content: Vec<_> = content.children().map(|node| node.id()).collect();
        for id in fallback {
            document.tree.get_mut(id).into_iter().for_each(|mut node| node.detach());
        }
        if let Some(mut place) = document.tree.get_mut(slot) {
            for id in content {
                place.insert_id_before(id);
            }
        }
    }
}
