// Leaves to another extension for TableGen what it does already.

import * as vscode from "vscode";
import { TABLEGEN } from "./documents";

interface Manifest {
  main?: string;
  contributes?: { languages?: { id?: string }[] };
}

/** VS Code merges the definitions and hovers of two servers, but shows two outlines side by side. */
export function isOutlinedElsewhere(document: vscode.TextDocument, own: vscode.Extension<unknown>): boolean {
  const servesTablegen = ({ id, packageJSON }: vscode.Extension<unknown>): boolean => {
    const { main, contributes } = packageJSON as Manifest;
    return id !== own.id && main !== undefined && (contributes?.languages ?? []).some(({ id }) => id === TABLEGEN);
  };
  return document.languageId === TABLEGEN && vscode.extensions.all.some(servesTablegen);
}
