//! Runs a request, or the worker, on the newest text of a TableGen document.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use cyclens_db::{Cancelled, Control};
use cyclens_patterns::drr::DrrFile;
use cyclens_tablegen::FileId;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Location, Url};

use super::client::ClientSupport;
use super::documents::{OpenDocument, Version};
use super::positions::Positions;
use super::server::Server;
use super::view::{cancelled, in_background};

pub struct TablegenView<'a> {
    pub uri: &'a Url,
    pub client: &'a ClientSupport,
    pub file: &'a DrrFile,
    pub positions: Positions,
    included: RefCell<BTreeMap<FileId, Positions>>,
    /// The URIs that the client has for its open files.
    uris: &'a dyn Fn(&Path) -> Option<Url>,
}

impl TablegenView<'_> {
    pub fn location(&self, at: cyclens_tablegen::Location) -> Option<Location> {
        if at.file == FileId::MAIN {
            return Some(Location::new(self.uri.clone(), self.positions.range(at.range())));
        }
        let (file, mut included) = (self.file.sources().file(at.file), self.included.borrow_mut());
        let positions = || Positions { rope: (*file.text).into(), encoding: self.client.encoding };
        let range = included.entry(at.file).or_insert_with(positions).range(at.range());
        Some(Location::new((self.uris)(&file.path).or_else(|| Url::from_file_path(&file.path).ok())?, range))
    }
}

impl Server {
    pub fn is_tablegen(&self, uri: &Url) -> bool {
        self.documents.get(uri).is_some_and(|document| document.tablegen.is_some())
    }

    /// Blocks until a version of a TableGen document is read.
    pub fn view_tablegen<T>(
        &self,
        document: &OpenDocument,
        version: &Version,
        control: &Control,
        answer: impl FnOnce(&TablegenView) -> T,
    ) -> std::result::Result<T, Cancelled> {
        let all = self.documents.all();
        let files = all.iter().filter_map(|it| Some((it, it.tablegen.as_ref().filter(|it| it.is_on_disk)?)));
        let open: HashMap<&Path, _> =
            files.map(|(document, tablegen)| (&*tablegen.path, (document, tablegen))).collect();
        let open_text =
            |path: &Path| open.get(path).map(|(document, tablegen)| tablegen.text(&document.newest().revision));
        let uris = |path: &Path| open.get(path).map(|(document, _)| document.uri.clone());
        let folders = Arc::clone(&self.configuration().settings.include_dirs);
        let (uri, client) = (&document.uri, &**self.support());
        document.tablegen.as_ref().ok_or(Cancelled)?.read(&version.revision, folders, &open_text, control, |file| {
            let positions = Positions { rope: version.revision.rope.clone(), encoding: client.encoding };
            answer(&TablegenView { uri, client, file, positions, included: RefCell::default(), uris: &uris })
        })
    }

    /// As [`Server::read`] does for IR.
    pub fn read_tablegen<T, F>(&self, uri: &Url, answer: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&TablegenView) -> Result<T> + Send + 'static,
    {
        let (server, uri) = (self.clone(), uri.clone());
        let newest = self.documents.get(&uri).map(|document| (document.newest(), document));
        in_background(move |control| {
            let (newest, document) = newest.ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))?;
            server.view_tablegen(&document, &newest, control, answer).map_err(cancelled)?
        })
    }
}
