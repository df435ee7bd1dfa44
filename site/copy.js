"use strict";
for (const line of document.querySelectorAll(".line")) {
  const row = Object.assign(document.createElement("div"), { className: "copyable" });
  const button = Object.assign(document.createElement("button"), { textContent: "Copy", ariaLive: "polite" });
  line.replaceWith(row);
  row.append(line, button);
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(line); // for a browser that refuses the clipboard
    const copied = await navigator.clipboard?.writeText(line.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
