//! The plainest cues of a few other languages. Several have no spaces, so a cue counts anywhere in the sentence.

use super::mention::Stance;

#[rustfmt::skip]
const GONE: &[&str] = &[
    "退役", "已删除", "已刪除", "已移除", "已废弃", "已廢棄", "已弃用", "已棄用", "不再", "不存在", "已失效", "自动生成", "自動生成", "削除済", "削除され", "削除した", "廃止", "存在しない",
    "삭제됨", "삭제된", "삭제되", "제거됨", "제거된", "제거되", "폐기", "은퇴", "이관", "자동 생성", "eliminad", "ya no ", "no existe", "removid",
    "excluíd", "não existe", "entfernt", "gelöscht", "nicht mehr", "supprimé", "existe plus", "удалён", "удален",
    "больше не",
];
const PLANNED: &[&str] =
    &["作成予定", "準備中", "待编写", "待补充", "即将推出", "작성 예정", "próximamente", "em breve", "à venir"];
#[rustfmt::skip]
const FORBIDDEN: &[&str] = &[
    "不要", "不得", "禁止", "请勿", "請勿", "しないで", "使わない", "금지", "하지 마", "no uses ", "no usar", "não use", "não usar", "не использу",
];
#[rustfmt::skip]
const ILLUSTRATIVE: &[&str] = &[
    "例如", "示例", "範例", "比如", "例えば", "例：", "예시", "예를 들어", "por ejemplo", "por exemplo", "zum beispiel", "par exemple",
    "например",
];

/// Whether a line says that something is yet to be written.
pub fn says_planned(line: &str) -> bool {
    PLANNED.iter().any(|cue| line.contains(cue))
}

/// Takes the text before a mention and from it on. A title speaks for all under it, but only about what is gone.
pub fn stance((before, after): (&str, &str), titles: [&str; 2]) -> Stance {
    let ends = ["。", "；", "！", "？", ". ", ".\n"];
    let start = ends.iter().filter_map(|end| before.rfind(end)).max().unwrap_or(0);
    let end = ends.iter().chain(&["\n"]).filter_map(|end| after.find(end)).min().unwrap_or(after.len());
    let sentence = [&before[start..], &after[..end]].concat().to_lowercase();
    let has = |text: &str, cues: &[&str]| cues.iter().any(|cue| text.contains(cue));
    if has(&sentence, GONE) || titles.iter().any(|title| has(&title.to_lowercase(), GONE)) {
        Stance::Gone
    } else if has(&sentence, PLANNED) {
        Stance::Optional
    } else if has(&sentence, FORBIDDEN) {
        Stance::Forbidden
    } else if has(&sentence, ILLUSTRATIVE) {
        Stance::Illustrative
    } else {
        Stance::Asserted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cue_counts_in_its_own_sentence_and_in_a_title() {
        for (cues, expected) in [
            (GONE, Stance::Gone),
            (PLANNED, Stance::Optional),
            (FORBIDDEN, Stance::Forbidden),
            (ILLUSTRATIVE, Stance::Illustrative),
        ] {
            for cue in cues {
                assert_eq!(stance((cue, "`a.ts`"), ["", ""]), expected, "{cue}");
                assert_eq!(stance((&format!("{cue}。"), "`a.ts`"), ["", ""]), Stance::Asserted, "{cue}");
            }
        }
        assert_eq!(stance(("- ", "`a.ts`"), ["### 已删除或不再适用", ""]), Stance::Gone);
    }
}
