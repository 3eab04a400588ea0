//! The catalogue of reasons: why a document has its role, and why a mention has its verdict.
//!
//! `docs/reasons.md` is made from it. Each kind lists its filters, in the order in which they apply, in a table.

use crate::model::{Role, Verdict};

/// What a reason decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decides {
    Role(Role),
    Verdict(Verdict),
}

macro_rules! reasons {
    ($($decides:ident::$value:ident { $($name:ident: $explanation:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Reason { $($($name,)*)* }

        impl Reason {
            pub fn decides(self) -> Decides {
                match self { $($(Self::$name)|* => Decides::$decides($decides::$value),)* }
            }

            /// In plain words, as a clause that can follow "because".
            pub fn explanation(self) -> &'static str {
                match self { $($(Self::$name => $explanation,)*)* }
            }
        }
    };
}

reasons! {
    Role::Instruction {
        AgentFile: "an agent tool loads files with this name or in this folder",
        SkillFile: "it is a `SKILL.md`, or a page in that skill's folder",
        PluginFile: "it is a command or an agent of a plugin",
        AgentSettings: "an agent tool runs the commands in it",
        Imported: "an instruction file imports it",
        Included: "`include` in driftbook.toml matches it",
    }
    Role::Living {
        DescribesProject: "nothing marks it as a record or as another project's",
        ListedAsLiving: "`living` under `[documents]` in driftbook.toml matches it",
    }
    Role::Record {
        ListedAsRecord: "`records` under `[documents]` in driftbook.toml matches it",
        RecordComment: "it has the comment `<!-- driftbook: record -->`",
        RecordFolder: "it is in a folder for records, such as `adr/`, `plans/` or `archive/`",
        RecordName: "it has a record's name, such as `CHANGELOG.md` or `rfc-12.md`",
        DatedPath: "its path holds a date",
        OldVersion: "its path names one version of the project",
        RecordTitle: "its title is a record's, such as \"ADR 12\" or \"Proposal: …\"",
        HistoricalNotice: "it opens by saying that it is historical",
        DatedOpening: "it opens as a finished piece of work does: with its date, its status or an executive summary",
    }
    Role::Foreign {
        Vendored: "it is vendored, or is a fixture",
        Template: "it is a template for other projects, issues or pull requests",
        TestMaterial: "it is among the files of a test or an evaluation",
        GeneratedClient: "OpenAPI Generator, Swagger Codegen or protoc-gen-doc wrote it",
        FetchedSkill: "it is part of a skill that was installed from elsewhere",
    }
    Verdict::Holds {
        Exists: "the project has that file or folder",
        ExistsElsewhere: "the project has a path that ends that way",
        MatchesFiles: "the pattern matches a file",
        PageExists: "the site has a page at that address",
        HeadingExists: "the page has that heading or id",
        LineExists: "the file has that many lines",
        Defined: "the project defines it",
        Listed: "a manifest lists the package",
        VersionAllowed: "a manifest states that version, or allows it",
    }
    Verdict::Broken {
        Removed: "the project had it, and has it no longer",
        LeadsNowhere: "it promises a file, and there is none",
        MatchesNothing: "the pattern once matched files, and now matches none",
        HeadingGone: "the page had that heading, and has it no longer",
        NoSuchHeading: "the page has no such heading or id",
        PastLastLine: "the file now has fewer lines",
        VersionRisen: "the manifest stated that version, and now states a later one",
    }
    Verdict::Doubtful {
        InstalledSkill: "the skill was installed from elsewhere",
        GeneralSkill: "most paths that the file names were never in this project",
        SamplePage: "the page is a sample, and may describe another project",
        DatedEntry: "it is under a date or a release, as in a list of news, and was true of that day",
        WorkLog: "the page reads as a plan or a log of work, by its headings, ticks, dates, line numbers or verbs in the past",
        SeldomEdited: "the page has had fewer than five versions, among many others, and is on no site and named by no page at the root",
        CameWithLicence: "its folder has a licence of its own, and is among dependencies or was never edited, as a copied project is",
        InSubrepo: "git-subrepo pulls its folder from another repository, which is where to mend it",
        OtherClone: "the page has cloned and entered another repository, in which the command may be run",
        UnkeptPage: "the page was written in one go, among many others, and no README, index or site leads to it",
        SampleCaption: "it only says where a code sample came from",
        PartialPath: "a skill gives only the end of a path that the project had",
        WrittenAfterRemoval: "it was written after the thing was gone, so it may mean something else",
        ToolFolder: "it is in a hidden folder, which a tool may make in the reader's project",
        InExample: "it is given as an example",
        InSample: "an instruction file's sample may only show a pattern, and a field in any sample may be another library's",
        EarlierVersion: "its folder or its name is for one version, and there are pages for a later one",
        UnusedDefinition: "no link on the page uses that reference definition",
        MayBePublished: "the page seems built into a web site, where a link that never worked here may work",
        StrayPage: "the page lies among the code of a project with many pages, and may be a copy or be shown elsewhere",
        GeneralPage: "most names on the page were never in this project",
        OtherManifest: "the manifest is that of another package than the text may be about",
        AmongVersions: "the page gives a later version too, and does not call this one a requirement",
        Caveat: "the page or the section opens with a warning that it is old or ahead of the code, or with its day",
        OtherLanguage: "the sample is in another language than the file that defined it",
        DefinedInOtherPackage: "the sample is on a page of one package, and another package defined the name",
        OtherPackage: "a sample on the page imports it from another package",
        MarkedTodo: "the text marks the page as generated, or as yet to be written",
        JoinedPage: "a page beside this one has the heading, or this one lacks many that it links to, so a build may join it to others",
        ReadElsewhere: "none of the page's links ever worked from its folder, so it may be shown in another place",
        ToldWithRemoval: "the commit that removed it also wrote this line, which may tell of the removal",
        LeftByEditor: "the commit that removed it edited this page and left it there, and no new name or file ties it down",
        ToldElsewhere: "the page says in another place that it is gone or is generated",
        OtherCase: "only its letter case differs, which readers and most desktops pass over",
        OtherRepository: "it starts with the name of the project's owner, as another of their repositories does",
        MovedUnder: "it moved as it was into another folder, from which the page may count",
        HandedOver: "its commit edited a manifest and tells of a replacement, so a dependency may have it now",
        TakenIn: "the project has a folder with the package's name, so it may keep a copy of its own",
        InResults: "it heads a row of figures, which were true of one run",
        UsedWithoutDefinition: "the code went on using it after its definition went, so a dependency may have it",
        TakenFromLibrary: "the constant that held it now takes its value from elsewhere",
        SkillsPattern: "a skill's pattern may be a way to name files, or a place to look",
        AndroidTarget: "in an Android project, Java's version is a setting of each app's own build",
        CopiedPage: "the page seems copied from a web site or another project, whose pages it links to",
        MadeAtRunTime: "its folder does not exist, so another command probably makes it",
        OtherPatternsMatch: "the rule's other patterns still match files",
        MadeElsewhere: "the Makefile is now generated, or the manifest includes tasks from a file that is not read",
        LibraryName: "the project only used the name, or a library may well have it too",
        OtherSpelling: "the source has the name in another spelling",
        StillSpelled: "a string in the source still has the full name, as an alias or a native module does",
        OnlyInTests: "tests, comments or files in an unknown language still have the name",
        MovedOut: "its whole package went, and seems to have moved to a submodule or another repository",
        WentWholesale: "its file went in a large change, and a page that outlives one is often about another package or version",
        CompanionPackage: "the page uses a package that has the project's name and lives elsewhere",
        OutsideVariable: "the variable does not start with the project's name, so another program may read it",
    }
    Verdict::Skipped {
        IgnoreComment: "the line above has the comment `<!-- driftbook: ignore-next-line -->`",
        InComment: "it is in a comment, which no reader sees",
        RuleOff: "its rule is disabled",
        NeverHad: "the project never had it, so it is probably about something else",
        SaidGone: "the text says that it is gone",
        SaidMade: "the text says that it is generated or is yet to be made",
        SaidOptional: "the text says that it may be absent",
        SaidElsewhere: "the text says that it is in another project",
        SaidForbidden: "the text says not to use it",
        ShowsStyle: "it only shows a way to write names or paths",
        TellsOfChange: "the text is about a change, or about how things were or might be",
        ReadersProject: "the text is about the reader's own project",
        Placeholder: "it is a placeholder for the reader to fill in",
        LeavesProject: "it leads out of the project",
        OutsideUrl: "it is an address elsewhere, which only `ground --cited` fetches",
        OtherRevision: "it points to a commit, a tag or another branch",
        GitIgnored: "git ignores it, or ignored all that it held",
        OutOfSight: "it is in a submodule, behind a symlink, or outside a sparse checkout",
        PrivateFile: "each checkout has a file of its own by that name",
        CommandOutput: "a command on the page writes it",
        ComesAndGoes: "the folder is emptied again and again, as one for drafts or changesets is",
        PassedThrough: "it was committed and removed again within one merged branch",
        WrittenWithRemoval: "the commit that removed it also wrote the mention",
        NeverTrue: "the document did not have the mention while the project had the thing",
        MeansAnother: "it can also be read as a path that exists",
        Convention: "projects in general have a file or folder of that name",
        NoPath: "it is as likely a route, a command or a pair of words",
        FileKind: "the pattern describes a kind of file, not a place",
        TooShort: "a path this short may be anyone's",
        InDeadFolder: "the diagram's folder above it is gone, and is reported instead",
        SiteAddress: "it may be an address on a site, and never led to a file here",
        Redirected: "the site redirects that address",
        PageUnknown: "its page is missing or is not Markdown",
        GeneratedHeadings: "a generator may add that heading to the page",
        BackToTop: "it leads to the top of the page",
        AlwaysApplies: "the rule always applies, whatever its patterns match",
        OnlyUsed: "the source uses the name, and it may be a library's",
        DefinedInDocument: "the document defines the name itself",
        OtherProgram: "it is given to another program, or to the prompt itself",
        RegisteredOtherwise: "the program now seems to register its subcommands in another way",
        NoRequirement: "the text does not state it as a requirement",
    }
    Verdict::Undecided {
        NoHistory: "there is no git history to say what the project once had",
        ShallowClone: "the clone is shallow",
        MissingObjects: "some git objects are missing",
        UnreadableFile: "a file that could decide it cannot be read or parsed",
        UndecodedBytes: "it holds bytes that are not UTF-8",
    }
}

impl Reason {
    /// The verdict that a reason about a mention gives.
    pub fn verdict(self) -> Verdict {
        match self.decides() {
            Decides::Verdict(verdict) => verdict,
            Decides::Role(_) => Verdict::Skipped,
        }
    }

    /// The role that a reason about a document gives.
    pub fn role(self) -> Role {
        match self.decides() {
            Decides::Role(role) => role,
            Decides::Verdict(_) => Role::Foreign,
        }
    }
}

/// A test of a mention that seems broken, and the reason to give if the test holds.
type Filter<S> = (Reason, fn(&S) -> bool);

/// The type of a table of filters, for suspects that borrow for any length of time.
macro_rules! filters {
    ($suspect:ty) => { &[(Reason, fn(&$suspect) -> bool)] };
}
pub(super) use filters;

/// The reason of the first filter that holds.
#[cfg(not(test))]
pub fn first<S>(filters: &[Filter<S>], suspect: &S) -> Option<Reason> {
    filters.iter().find(|(_, holds)| holds(suspect)).map(|(reason, _)| *reason)
}

#[cfg(test)]
#[track_caller]
pub fn first<S>(filters: &[Filter<S>], suspect: &S) -> Option<Reason> {
    let table: Vec<_> = filters.iter().map(|(reason, _)| *reason).collect();
    super::switchboard::first(std::panic::Location::caller(), &table, |at| filters[at].1(suspect)).map(|at| table[at])
}
