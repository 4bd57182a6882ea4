// Reads the current document and its open shadow roots as a `wire::page::Page`, and changes nothing.
//
// The file is one function expression. Under classic WebDriver, call it as
// `execute_script("return (\n" + source + "\n)(arguments[0])", options)`.
//
// Options, all optional:
//   maxNodes  the cap on a whole page (50,000); reaching it sets `truncated`
//   element   asks for an excerpt: that element, its ancestors, its labels and its nearest surroundings
//   nearest   how many surrounding nodes an excerpt holds (150)
//   refOf     a function that gives an element's `ref`
//   probe     returns only the function that describes one element as a `Node`, for other scripts
//
// Returns `{page, frames, node}`. `page` is JSON text, which drivers pass on much faster than objects.
// `frames` lists `{element, node}` for each iframe of a whole page. `node` is the index of an excerpt's
// element, or null when that element is not in this document.
//
// To stitch a frame in, capture inside it and insert its nodes right after its iframe's node: the first
// (`#document`) gets the iframe as parent, and the later `parent` indexes of both lists shift. Taking the
// frames from last to first keeps the remaining `node` indexes valid.
(options) => {
  const { maxNodes = 50000, element: subject = null, nearest = 150, refOf = null, probe = false } = options || {};
  const MASK = "[REDACTED]";
  const HTML = "http://www.w3.org/1999/xhtml";
  const [ELEMENT, TEXT, DOCUMENT, FRAGMENT] = [1, 3, 9, 11];
  const OPAQUE = ["script", "style", "noscript", "template", "iframe", "frame"];
  const INLINE = ["inline", "inline-block", "inline-table", "none", "table-cell", "table-column", "table-column-group"];
  const [attributeLimit, textLimit] = subject ? [500, 500] : [4000, 50000];

  const remembered = (compute) => {
    const known = new WeakMap();
    return (node) => {
      if (!known.has(node)) known.set(node, compute(node));
      return known.get(node);
    };
  };
  const styleOf = remembered((element) => getComputedStyle(element));
  const boxOf = remembered((element) => element.getBoundingClientRect());
  const parentOf = (node) => (node.nodeType === FRAGMENT ? node.host : node.parentNode);
  const renderedParentOf = (element) => element.assignedSlot || element.parentElement || element.parentNode?.host;

  // A form's controls hide its `children` and `attributes` when they have those names, so neither is read.
  const childrenOf = (node) => {
    const children = node.nodeType === ELEMENT && node.shadowRoot ? [node.shadowRoot] : [];
    if (OPAQUE.includes(node.localName)) return children;
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === ELEMENT || child.nodeType === TEXT) children.push(child);
    }
    return children;
  };

  // From here to `isDisplayed`, the rules are those of Selenium's `is_displayed`.
  const isRendered = remembered((element) => {
    if (styleOf(element).display === "none") return false;
    const parent = renderedParentOf(element);
    if (!parent) return element.isConnected;
    if (element.parentElement?.shadowRoot && !element.assignedSlot) return false;
    if (parent.localName === "details" && !parent.open && element.localName !== "summary") return false;
    return styleOf(parent).contentVisibility !== "hidden" && isRendered(parent);
  });

  const isTransparent = remembered((element) => {
    const parent = element.parentElement;
    return styleOf(element).opacity === "0" || Boolean(parent && isTransparent(parent));
  });

  const hasSize = remembered((element) => {
    const { width, height } = boxOf(element);
    if (width > 0 && height > 0) return true;
    if (element.localName === "path" && (width > 0 || height > 0)) return parseInt(styleOf(element).strokeWidth, 10) > 0;
    const isIndentation = (text) => text.trim() === "" && /[\n\r\t]/.test(text);
    const shows = (child) => (child.nodeType === TEXT ? !isIndentation(child.data) : child.nodeType === ELEMENT && hasSize(child));
    return styleOf(element).overflow !== "hidden" && childrenOf(element).some(shows);
  });

  // The nearest ancestor that clips or scrolls the element.
  const scrollerOf = remembered((element) => {
    const root = document.documentElement;
    if (element === root) return null;
    const position = styleOf(element).position;
    if (position === "fixed") return root;
    for (let parent = element.parentElement; parent && parent !== root; parent = parent.parentElement) {
      const style = styleOf(parent);
      if (style.display.startsWith("inline") || style.display === "contents") continue;
      if (position === "absolute" && style.position === "static") continue;
      const scrollsViewport = parent === document.body && styleOf(root).overflow === "visible";
      return style.overflow === "visible" || scrollsViewport ? scrollerOf(parent) : parent;
    }
    return root;
  });

  const viewOf = remembered((scroller) => {
    const isRoot = scroller === document.documentElement;
    const fromBody = isRoot && document.body && styleOf(scroller).overflow === "visible";
    const { overflowX, overflowY } = styleOf(fromBody ? document.body : scroller);
    const { left, top, width, height } = isRoot ? { left: 0, top: 0, width: innerWidth, height: innerHeight } : boxOf(scroller);
    const [x, y] = isRoot ? [scrollX, scrollY] : [scroller.scrollLeft, scroller.scrollTop];
    return { isRoot, left, top, width, height, x, y, hidesX: overflowX === "hidden", hidesY: overflowY === "hidden" };
  });

  const isOutOfReach = (element) => {
    const box = boxOf(element);
    for (let scroller = scrollerOf(element); scroller; scroller = scrollerOf(scroller)) {
      const view = viewOf(scroller);
      if (!view.isRoot && (view.width === 0 || view.height === 0)) return true;
      const [before, above] = [box.right < view.left, box.bottom < view.top];
      const [after, below] = [box.left >= view.left + view.width, box.top >= view.top + view.height];
      if (((before || after) && view.hidesX) || ((above || below) && view.hidesY)) return true;
      if (box.right < view.left - view.x || box.bottom < view.top - view.y) return true;
      if (before || above || after || below) {
        return view.isRoot ? styleOf(element).position === "fixed" : isOutOfReach(scroller);
      }
    }
    return false;
  };

  const isClipped = (element) =>
    isOutOfReach(element) &&
    childrenOf(element).every((child) => child.nodeType !== ELEMENT || !hasSize(child) || isClipped(child));

  const isDisplayed = (element, ignoreOpacity) => {
    const tag = element.localName;
    if (tag === "body") return true;
    if (tag === "option" || tag === "optgroup") {
      const select = element.closest("select");
      return Boolean(select) && isDisplayed(select, true);
    }
    if (tag === "map" || tag === "area") {
      const name = element.closest("map")?.name;
      const image = name && document.querySelector(`[usemap="#${CSS.escape(name)}"]`);
      return Boolean(image) && isDisplayed(image, ignoreOpacity);
    }
    if (tag === "noscript" || !isRendered(element) || styleOf(element).visibility !== "visible") return false;
    return (ignoreOpacity || !isTransparent(element)) && hasSize(element) && !isClipped(element);
  };

  // Half of a surrogate pair is not text that JSON readers accept.
  const clip = (text, limit) => {
    const start = text.length > limit ? text.slice(0, limit) : text;
    return start.toWellFormed ? start.toWellFormed() : start;
  };
  const round = (number) => Math.round(number * 10) / 10;

  // A "show password" button changes the type, so the field's other marks count too.
  const holdsPassword = (input) =>
    input.type === "password" ||
    (["text", "hidden"].includes(input.type) &&
      /passw(or)?d|passphrase|(^|[^a-z])pwd/i.test(`${input.name} ${input.id} ${input.getAttribute("autocomplete")}`)) ||
    !["none", "", undefined].includes(styleOf(input).webkitTextSecurity);
  const namesToken = (element) => /token|secret|csrf|xsrf|api.?key/i.test(element.getAttribute("name") || "");

  const describe = (element) => {
    const tag = element.localName;
    const node = { tag };
    if (element.namespaceURI !== HTML) node.namespace = element.namespaceURI || "";
    if (refOf) node.ref = refOf(element);
    for (const name of element.getAttributeNames()) {
      node.attributes = node.attributes || Object.create(null);
      node.attributes[name] = clip(element.getAttribute(name) || "", attributeLimit);
    }
    if (isRendered(element)) {
      const [box, style] = [boxOf(element), styleOf(element)];
      node.rect = [round(box.left + scrollX), round(box.top + scrollY), round(box.width), round(box.height)];
      if (!INLINE.includes(style.display)) node.block = true;
      if (style.textTransform && style.textTransform !== "none") node.textTransform = style.textTransform;
    }
    if (isDisplayed(element, false)) node.visible = true;
    if (element.matches(":disabled")) node.disabled = true;
    if (tag === "option" ? element.selected : tag === "input" && element.checked) node.checked = true;
    if (["input", "textarea", "select"].includes(tag) && typeof element.value === "string") {
      node.value = clip(element.value, attributeLimit);
      if (tag === "input" && (holdsPassword(element) || (element.type === "hidden" && namesToken(element)))) {
        if (node.value) node.value = MASK;
        if (node.attributes?.value) node.attributes.value = MASK;
      }
    }
    if (tag === "meta" && namesToken(element) && node.attributes.content) node.attributes.content = MASK;
    return node;
  };
  if (probe) return describe;

  const surroundingsOf = (element) => {
    const kept = new Set();
    let left = nearest;
    const keepAncestors = (node) => {
      for (let next = node; next && !kept.has(next); next = parentOf(next)) kept.add(next);
    };
    // Breadth first, so that a large neighbour gives its outline and not its first corner.
    const keepSubtree = (root, limit) => {
      const queue = [root];
      for (let at = 0, taken = 0; at < queue.length && taken < limit && left > 0; at++) {
        const node = queue[at];
        const isBlank = node.nodeType === TEXT && node.data.trim() === "";
        if (!isBlank && !kept.has(node)) [taken, left] = [taken + 1, left - 1];
        kept.add(node);
        if (node.localName !== "svg") queue.push(...childrenOf(node).slice(0, 2 * limit));
      }
    };
    keepAncestors(element);
    keepSubtree(element, nearest / 3);
    const ids = (element.getAttribute("aria-labelledby") || "").split(/\s+/);
    for (const label of [...(element.labels || []), ...ids.map((id) => element.getRootNode().getElementById?.(id))]) {
      if (!label) continue;
      keepAncestors(label);
      keepSubtree(label, 10);
    }
    for (let node = element; left > 0 && parentOf(node) && node !== document.body; node = parentOf(node)) {
      const siblings = childrenOf(parentOf(node));
      const at = siblings.indexOf(node);
      // Far siblings in a long list say less than the list's own neighbours.
      for (let distance = 1; distance <= 24 && left > 0; distance++) {
        for (const sibling of [siblings[at - distance], siblings[at + distance]]) {
          if (sibling) keepSubtree(sibling, nearest / 4);
        }
      }
    }
    return kept;
  };

  const kept = subject && surroundingsOf(subject);
  const [nodes, frames] = [[], []];
  let subjectIndex = null;
  const pending = [[document, undefined, 1]];
  while (pending.length > 0 && nodes.length < maxNodes) {
    const [source, parent, position] = pending.pop();
    const index = nodes.length;
    let node;
    if (source.nodeType === ELEMENT) node = describe(source);
    else if (source.nodeType === TEXT) node = { tag: "#text", text: clip(source.data, textLimit) };
    else if (source.nodeType === DOCUMENT) node = { tag: "#document", text: clip(location.href, attributeLimit) };
    else node = { tag: "#shadow-root" };
    node.parent = parent;
    node.position = position;
    nodes.push(node);
    if (source === subject) subjectIndex = index;
    if (!subject && (node.tag === "iframe" || node.tag === "frame")) frames.push({ element: source, node: index });
    if (source.nodeType === TEXT) continue;

    const counts = Object.create(null);
    const children = [];
    for (const child of childrenOf(source)) {
      const kind = child.localName || child.nodeType;
      counts[kind] = (counts[kind] || 0) + 1;
      if (!kept || kept.has(child)) children.push([child, index, counts[kind]]);
    }
    while (children.length > 0) pending.push(children.pop());
  }

  const page = {
    url: clip(location.href, 4000),
    title: clip(String(document.title), 1000),
    viewport: [innerWidth, innerHeight],
    scroll: [round(scrollX), round(scrollY)],
    nodes,
    truncated: Boolean(subject) || pending.length > 0,
  };
  // Some old libraries give arrays a `toJSON` that would turn each into a string.
  const keepArrays = function (key, value) {
    return Array.isArray(this[key]) ? this[key] : value;
  };
  return { page: JSON.stringify(page, [].toJSON ? keepArrays : undefined), frames, node: subjectIndex };
}
