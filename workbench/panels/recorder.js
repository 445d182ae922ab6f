// Sends the kernel a recording, from the microphone or from a file.

const PIECE = 1 << 20; // Jupyter drops the connection at a message over 10 MiB
// The models were trained on speech that nothing had cleaned up.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

function render({ model, el }) {
  const add = (tag, fields) => el.appendChild(Object.assign(document.createElement(tag), fields));
  const className = "jupyter-widgets jupyter-button widget-button";
  const record = add("button", { className, textContent: "Record" });
  const upload = add("button", { className, textContent: "Upload a file" });
  const chooser = add("input", { type: "file", hidden: true, accept: model.get("accept") });
  const status = add("span", { role: "status" });
  el.classList.add("wb-recording");
  let recorder = null;

  async function send(name, blob) {
    // Of a file past the limit only the name and size are sent, for the kernel to refuse.
    const size = blob.size > model.get("most_bytes") ? 0 : blob.size;
    const content = await blob.slice(0, size).arrayBuffer();
    for (let start = 0; start === 0 || start < size; start += PIECE) {
      const about = { name, size: blob.size, first: start === 0, last: start + PIECE >= size };
      model.send(about, undefined, [content.slice(start, start + PIECE)]);
    }
  }

  async function start() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128000 });
    const timer = setTimeout(() => recorder.stop(), 1000 * (model.get("most_seconds") - 1));
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(timer);
      stream.getTracks().forEach((track) => track.stop());
      [recorder, record.textContent, status.textContent] = [null, "Record", ""];
      record.classList.remove("mod-danger");
      send("your recording", data);
    };
    recorder.start();
    [record.textContent, status.textContent] = ["Finish", "Recording…"];
    record.classList.add("mod-danger");
  }

  record.onclick = async ({ detail: clicks }) => {
    if (clicks > 1) return;
    if (recorder) return recorder.stop();
    record.disabled = true;
    await start().catch(({ message }) => {
      status.textContent = `No microphone (${message}). Allow it for this page, or upload a file.`;
    });
    record.disabled = false;
  };
  upload.onclick = () => chooser.click();
  chooser.onchange = async () => {
    status.textContent = "";
    for (const file of chooser.files) await send(file.name, file);
    chooser.value = ""; // so that the same file can be chosen again
  };
  return () => recorder?.stop();
}

export default { render };
