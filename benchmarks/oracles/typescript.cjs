// The TypeScript compiler's parser, as an oracle for benchmarks/parsing.py. Nothing is compiled or run.
// Each line of input is JSON: {path, text, wants_reads}. Each line of output is {accepted, reads}, where `reads` are
// the UTF-8 offsets of the names that are read as values.
const readline = require("node:readline");
const ts = require("typescript");
const Kind = ts.SyntaxKind;

// Where a name stands for something other than a variable's value.
const NAMING_FIELDS = ["name", "propertyName", "label", "tagName"];

function holdsNoReads(node) {
  const isBaseClass = ts.isExpressionWithTypeArguments(node);
  const isAmbient = node.modifiers?.some((modifier) => modifier.kind === Kind.DeclareKeyword);
  const isSignature = ts.isFunctionLike(node) && !node.body;
  return (
    (ts.isTypeNode(node) && !isBaseClass) ||
    (ts.isHeritageClause(node) && node.token === Kind.ImplementsKeyword) ||
    (ts.isDecorator(node) && ts.isParameter(node.parent)) ||
    (isAmbient && !ts.isPropertyDeclaration(node)) ||
    isSignature ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeParameterDeclaration(node) ||
    ts.isImportDeclaration(node) ||
    ts.isImportEqualsDeclaration(node) ||
    ts.isExportDeclaration(node) ||
    ts.isJsxNamespacedName(node) ||
    (ts.isJsxOpeningLikeElement(node.parent ?? node) && node.parent.tagName === node) ||
    ts.isJsxClosingElement(node)
  );
}

function isRead(name) {
  const parent = name.parent;
  const isShorthand = ts.isShorthandPropertyAssignment(parent);
  if (!isShorthand && NAMING_FIELDS.some((field) => parent[field] === name)) return false;
  if (name.text === "undefined" || name.text === "") return false;
  // A plain assignment writes only; `+=` and `++` also read.
  const DEFINITE_ASSIGNMENT = 1;
  return ts.getAssignmentTargetKind(name) !== DEFINITE_ASSIGNMENT || isLogicalAssignment(name);
}

function isLogicalAssignment(name) {
  return ts.isBinaryExpression(name.parent) && name.parent.operatorToken.kind !== Kind.EqualsToken;
}

function readsOf(file) {
  const starts = [];
  const pending = [file];
  while (pending.length) {
    const node = pending.pop();
    if (ts.isIdentifier(node) && isRead(node) && !holdsNoReads(node)) starts.push(node.getStart(file));
    else if (!holdsNoReads(node)) ts.forEachChild(node, (child) => void pending.push(child));
  }
  starts.sort((first, second) => first - second);
  let characters = 0;
  let bytes = 0;
  return starts.map((start) => {
    bytes += Buffer.byteLength(file.text.slice(characters, start));
    characters = start;
    return bytes;
  });
}

function answer({ path, text, wants_reads }) {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  try {
    const file = ts.createSourceFile(path, text, options, wants_reads);
    const accepted = file.parseDiagnostics.length === 0;
    return { accepted, reads: accepted && wants_reads ? readsOf(file) : [] };
  } catch (error) {
    if (error instanceof RangeError) return { accepted: false, reads: [] }; // nested too deeply
    throw error;
  }
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(answer(JSON.parse(line))));
});
