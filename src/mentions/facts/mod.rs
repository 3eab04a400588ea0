//! What a kind may ask about the project. Each answer leaves a [`Fact`] on the trail, so that a verdict knows what it
//! rests on, and is judged again only when one of those things changes.

mod case;
mod definitions;
mod files;

mod manifests;
mod past;
mod scene;
mod source;
mod trail;

pub use self::case::Case;
pub use self::files::{Namesakes, fixed_part};
pub use self::manifests::{Manifests, Present, Term, is_manifest, terms};
pub use self::past::{Moment, Past, Said, has_words};
pub use self::scene::{Entry, Scene};
pub use self::source::{Fall, read_words};
pub use self::trail::{Fact, Trail};
