// Whether what is typed into an element is a password. A "show password" button changes the type, so other marks count.
(element) => {
  const marks = ["name", "id", "autocomplete"].map((name) => element.getAttribute(name)).join(" ");
  return (
    element.type === "password" ||
    /passw(or)?d|passphrase|(^|[^a-z])pwd/i.test(marks) ||
    !["none", "", undefined].includes(getComputedStyle(element).webkitTextSecurity)
  );
}
