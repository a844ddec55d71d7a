"""The Edit tab. Each button posts the whole form; the script posts the same form and asks for JSON."""

import posixpath
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, unquote

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse

from genes.actions.add_revision import default_parent
from genes.actions.base import require_open
from genes.actions.edit import Saved, edit, selects_edits
from genes.editing.panes import Pane, changes_in, open_pane, posted_panes, upload_pane
from genes.editing.preview import difference, frontmatter_report, rendered
from genes.lookup import MAX_VERSION, find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.edit_rescue import keeps_typed_text
from genes.pages.source import find_entry
from skills.access import Role
from skills.errors import Refused
from skills.folders import MAIN_FILE, check_limits, is_main


class Editor:
    def __init__(self, request: PageRequest, gene: Gene) -> None:
        self.request, self.gene, self.fields = request, gene, request.POST.dict()
        version = self.fields.get("parent") or request.GET.get("from")
        self.parent = (None if version else default_parent(gene)) or find_revision(gene, version or gene.latest_version)
        self.entries = {entry.path: entry for entry in self.parent.snapshot.entries}
        self.panes = posted_panes(self.fields)
        self.active = self.fields.get("active", "")

    def start(self) -> None:
        main = self.parent.snapshot.main
        self.add(open_pane(main) if main else Pane(MAIN_FILE, text=""))
        if asked := self.request.GET.get("file"):
            self.open(asked)

    def add(self, pane: Pane) -> None:
        self.panes = [other for other in self.panes if not (pane.origin and other.origin == pane.origin)] + [pane]
        self.active = pane.key

    def open(self, path: str) -> None:
        known = next((pane for pane in self.panes if pane.old_path == path), None)
        self.add(known or open_pane(find_entry(self.parent, path)))

    def take_files(self) -> None:
        """Open what the form asks for: a file of the revision, a new one, and uploads."""
        if asked := self.fields.get("open"):
            self.open(unquote(asked))
        if (name := self.fields.get("new_path", "").strip()) in self.entries:
            self.open(name)
        elif name:
            self.add(Pane(name, text=""))
        folder = self.fields.get("folder", "").strip().strip("/")
        uploads = [(posixpath.join(folder, file.name or ""), file) for file in self.request.FILES.getlist("uploads")]
        check_limits([(name, file.size or 0) for name, file in uploads])
        moved = {pane.old_path for pane in self.panes if pane.new_path != pane.old_path}
        for name, file in uploads:
            self.add(upload_pane(name, file.read(), {} if name in moved else self.entries))

    def preview(self, step: str) -> dict[str, Any]:
        if step == "changes":
            changes = changes_in(self.panes, self.entries)
            return {"changes": difference(self.parent.snapshot.entries, changes), "parent": self.parent}
        if step == "preview" and self.panes:
            return {"rendered": rendered(next((p for p in self.panes if p.key == self.active), self.panes[0]))}
        return {}

    def report(self) -> dict[str, Any]:
        main = next((pane for pane in self.panes if is_main(pane.new_path) and not pane.deleted), None)
        return frontmatter_report(main.text, self.gene.skill_slug) if main and main.text is not None else {}

    def save(self) -> str:
        """Returns the address of the new revision's diff."""
        saved = edit(
            gene=self.gene,
            parent=self.parent,
            changes=changes_in(self.panes, self.entries),
            reason=self.fields.get("reason", ""),
            actor=self.request.actor,
            expected_selection_id=self.fields.get("selection") or None,
        )
        self._announce(saved)
        tab = reverse("evolution", args=[self.request.project.slug, self.gene.skill_slug])
        return f"{tab}?from={self.parent.version}&to={saved.revision.version}"

    def _announce(self, saved: Saved) -> None:
        version = saved.revision.version
        if saved.live:
            outcome = "It is live."
        elif self.gene.live_revision and self.gene.live_revision.content_hash == saved.revision.content_hash:
            outcome = "It has the same files as the live revision."
        else:
            outcome = "It waits for review; nothing live has changed."
        messages.success(self.request, f"Saved as v{version}. {outcome}")
        if saved.refusal:
            messages.warning(self.request, f"v{version} was not made live. {saved.refusal}")
        for other in self._siblings(saved.revision):
            messages.warning(
                self.request,
                f"While you were editing, {other.created_by} saved v{other.version}, also from v{self.parent.version}. "
                f"Both are kept, as siblings: v{version} does not hold the changes of v{other.version}.",
            )

    def _siblings(self, revision: GeneRevision) -> list[GeneRevision]:
        seen = self.fields.get("seen", "")
        since = min(int(seen[:11]), MAX_VERSION) if seen.isdecimal() else 0
        return list(self.parent.children.filter(version__gt=since, trial=False).exclude(pk=revision.pk)[:3])

    def page(self, extra: dict[str, Any], status: int = 200) -> HttpResponse:
        gene = self.gene
        context = {
            "tab": "edit",
            "gene": gene,
            "parent": self.parent,
            "files": [(name, quote(name)) for name in sorted(self.entries, key=lambda name: (not is_main(name), name))],
            "panes": self.panes,
            "blank": Pane("", text="", key="KEY"),
            "active": self.active,
            "fields": self.fields or {"selection": gene.selection_id or "", "seen": str(gene.latest_version)},
            "report": self.report(),
            "selects": selects_edits(self.request.project, self.request.actor),
            "max_request": settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            "max_fields": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS,
        }
        response = show(self.request, "editor/edit.html", context | extra, status)
        # With no-store, a browser would empty the form when someone comes back to it from an error page.
        response["Cache-Control"] = "private, no-cache"
        return response


@keeps_typed_text
@project_page(Role.EDITOR, post=Role.EDITOR)
def edit_page(request: PageRequest, gene: Gene) -> HttpResponse:
    editor = Editor(request, gene)
    if request.method != "POST":
        require_open(gene)
        editor.start()
        return editor.page({})
    step = request.POST.get("step", "")
    scripted = request.headers.get("Accept") == "application/json"
    try:
        editor.take_files()
        if step == "save":
            return JsonResponse({"url": editor.save()}) if scripted else redirect(editor.save())
        return _part(editor, step) if scripted else editor.page(editor.preview(step))
    except Refused as refusal:
        error = {"error": str(refusal).removeprefix("content: ").removeprefix("files: ")}
        return JsonResponse(error, status=refusal.status) if scripted else editor.page(error, refusal.status)


def _part(editor: Editor, step: str) -> JsonResponse:
    if step == "check":
        return JsonResponse({"html": render_to_string("editor/report.html", {"report": editor.report()})})
    if step in ("preview", "changes"):
        return JsonResponse({"html": render_to_string("editor/preview.html", editor.preview(step))})
    return JsonResponse({"panes": [asdict(pane) for pane in editor.panes]})


urlpatterns = [path("edit/", edit_page, name="edit")]
