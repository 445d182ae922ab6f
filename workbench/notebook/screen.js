// Shows a figure and its notes, and writes the same two outputs into the notebook.

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

// JupyterLab forgets display ids when its page is reloaded, so the kernel cannot do this alone.
function copyToNotebook(model) {
  for (const cell of model.widget_manager?.context?.model?.cells ?? []) {
    for (let place = 0; place + 2 < (cell.outputs?.length ?? 0); place++) {
      if (cell.outputs.get(place).data[WIDGET_VIEW]?.model_id !== model.get("card")) continue;
      model.get("outputs").forEach((output, number) => {
        const kept = cell.outputs.get(place + 1 + number).data;
        if (Object.entries(output.data).some(([kind, value]) => kept[kind] !== value)) {
          cell.outputs.set(place + 1 + number, { output_type: "display_data", ...output });
        }
      });
    }
  }
}

function render({ model, el }) {
  const [image, notes] = ["img", "div"].map((tag) => el.appendChild(document.createElement(tag)));
  el.classList.add("wb-screen");
  const show = () => {
    const [picture, page] = model.get("outputs").map((output) => output.data);
    image.hidden = !picture["image/png"];
    if (!image.hidden) image.src = `data:image/png;base64,${picture["image/png"]}`;
    image.alt = picture["text/plain"];
    notes.innerHTML = page["text/html"];
  };
  const shade = () => {
    el.classList.toggle("wb-stale", model.get("stale"));
    el.classList.toggle("wb-clickable", model.get("clickable"));
  };
  image.onclick = ({ offsetX, offsetY }) =>
    model.send({ x: offsetX / image.clientWidth, y: 1 - offsetY / image.clientHeight });
  model.on("change:outputs", show);
  model.on("change:stale change:clickable", shade);
  show();
  shade();
  copyToNotebook(model);
}

export default {
  initialize: ({ model }) => void model.on("change:outputs", () => copyToNotebook(model)),
  render,
};
