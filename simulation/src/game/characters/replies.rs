//! What a guide answers.

/// Each becomes the other. "I" and "you" need their neighbours, and are seen to apart.
const OPPOSITES: [(&str, &str); 5] = [
    ("my", "your"),
    ("mine", "yours"),
    ("myself", "yourself"),
    ("i'm", "you're"),
    ("i've", "you've"),
];

/// The answer of the first line with a keyword in `heard`, or else `heard` turned into a question.
pub fn reply(lines: &[(Vec<String>, String)], heard: &str) -> String {
    let words = |text: &str| {
        let text = text.to_lowercase().replace('’', "'");
        Vec::from_iter(
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'')
                .filter(|word| !word.is_empty())
                .map(String::from),
        )
    };
    let said = words(heard);
    let is_said = |keyword: &String| {
        Some(words(keyword)).is_some_and(|keyword| {
            !keyword.is_empty() && said.windows(keyword.len()).any(|run| run == keyword)
        })
    };
    if let Some((_, answer)) = lines.iter().find(|(keywords, _)| keywords.iter().any(is_said)) {
        return answer.clone();
    }
    let turned = said.iter().enumerate().map(|(at, word)| {
        let beside = |wanted: &str| {
            [at.wrapping_sub(1), at + 1]
                .iter()
                .any(|near| said.get(*near).is_some_and(|each| each == wanted))
        };
        let opposite = OPPOSITES
            .iter()
            .find_map(|(a, b)| (word == a).then_some(*b).or((word == b).then_some(*a)));
        match word.as_str() {
            "i" | "me" => "you",
            "you" if at + 1 == said.len() && !beside("are") => "me",
            "you" => "I",
            "am" => "are",
            "are" if beside("you") => "am",
            other => opposite.unwrap_or(other),
        }
    });
    let sentence = Vec::from_iter(turned).join(" ").replace("i'", "I'");
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['?']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_whole_words_and_anything_else_is_turned_round() {
        let lines = [(vec!["door".to_owned(), "old fort".to_owned()], "That way.".to_owned())];
        let heard = [
            "The DOOR!",
            "where is the old fort",
            "I am indoors.",
            "You are my guide",
            "I like you",
            "…",
        ];
        assert_eq!(
            heard.map(|text| reply(&lines, text)),
            ["That way.", "That way.", "You are indoors?", "I am your guide?", "You like me?", "?"]
        );
    }
}
