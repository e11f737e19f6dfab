// Links to the report's sections.
document.querySelectorAll("main h2").forEach((heading, at) => {
  heading.id ||= `section-${at + 1}`;
  const link = Object.assign(document.createElement("a"), { href: `#${heading.id}`, textContent: heading.textContent });
  document.getElementById("contents").append(link);
});
