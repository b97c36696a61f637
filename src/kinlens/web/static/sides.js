// One person's photos, and the face chosen in each. The files stay in the browser, and go with
// each question: the app keeps none.
import { request } from "./requests.js";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const percent = (part, whole) => `${(100 * part) / whole}%`;

export class Side {
  photos = []; // each: the file, what /api/faces saw in it, and the number of the chosen face
  shown = undefined;
  waiting = 0;

  constructor(section, onChange) {
    this.section = section;
    this.name = section.dataset.side;
    this.onChange = onChange;
    const input = this.find("[type=file]");
    input.addEventListener("change", (event) => {
      event.stopPropagation();
      this.add([...input.files]);
      input.value = "";
    });
    for (const button of section.querySelectorAll("[data-choose]")) {
      button.onclick = () => input.click();
    }
    this.find("[data-remove]").onclick = () => this.remove();
    section.ondragover = () => section.classList.add("over");
    section.ondragleave = () => section.classList.remove("over");
    section.ondrop = (event) => {
      section.classList.remove("over");
      this.add([...event.dataTransfer.files]);
    };
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  get isReady() {
    return !this.waiting && this.photos.length > 0 && this.photos.every(({ chosen }) => chosen);
  }

  get groupPhoto() {
    return this.photos.find(({ seen }) => seen.faces.length > 1);
  }

  fill(fields) {
    for (const { file, chosen } of this.photos) {
      fields.append(this.name, file);
      fields.append(`face_${this.name}`, chosen);
    }
  }

  async add(files) {
    const alert = this.find("[role=alert]");
    const most = Number(this.section.dataset.most);
    const room = most - this.photos.length - this.waiting;
    alert.textContent = files.length > room ? `Only the first ${most} photos are used.\n` : "";
    files = files.slice(0, room);
    this.waiting += files.length;
    this.update();
    for (const file of files) {
      try {
        const seen = await this.look(file);
        this.photos.push({ file, seen, chosen: seen.obvious });
        if (this.shown?.chosen !== null) this.show(this.photos.at(-1));
      } catch (error) {
        alert.append(`${error.message}\n`);
      }
      this.waiting -= 1;
      this.update();
    }
  }

  async look(file) {
    const { largest } = this.section.dataset;
    if (file.size > largest) {
      throw new Error(`${file.name}: larger than the limit of ${largest / 1e6} MB.`);
    }
    // A dropped folder looks like a file until it is read.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error(`${file.name}: cannot be read. If it is a folder, drop the photos in it.`);
    });
    const body = new FormData();
    body.append("photo", file);
    return (await request("/api/faces", { method: "POST", body })).json();
  }

  borrow(photo) {
    this.photos.push({ ...photo, chosen: null });
    this.show(this.photos.at(-1));
    this.update();
  }

  remove() {
    this.photos = this.photos.filter((photo) => photo !== this.shown);
    this.find("[role=alert]").textContent = "";
    this.show(this.photos.find(({ chosen }) => !chosen) ?? this.photos.at(-1));
    this.update();
    if (!this.shown) this.find(".invitation [data-choose]").focus();
  }

  show(photo) {
    const frame = this.find(".frame");
    const hadFocus = this.find(".invitation").contains(document.activeElement);
    this.shown = photo;
    frame.hidden = this.find(".strip").hidden = !photo;
    this.find(".invitation").hidden = Boolean(photo);
    if (!photo) return;
    const { width, height, picture, faces } = photo.seen;
    frame.style.setProperty("--shape", width / height);
    frame.replaceChildren(
      element("img", { src: picture, alt: photo.file.name, draggable: false }),
      ...faces.map((face) => this.faceBox(photo, face)),
    );
    if (hadFocus) (frame.querySelector(":checked") ?? frame.querySelector(":enabled"))?.focus();
  }

  faceBox(photo, { number, box: [x, y, across, down], too_small: tooSmall }) {
    const { width, height, faces } = photo.seen;
    const radio = element("input", {
      type: "radio",
      name: `choice_${this.name}`,
      checked: number === photo.chosen,
      disabled: tooSmall,
      title: tooSmall ? "Too small to judge" : "",
      ariaLabel: `Face ${number} of ${faces.length}, from the left`,
      onchange: (event) => {
        event.stopPropagation();
        photo.chosen = number;
        this.update();
      },
    });
    Object.assign(radio.style, {
      left: percent(x, width),
      top: percent(y, height),
      width: percent(across, width),
      height: percent(down, height),
    });
    return radio;
  }

  thumbnail(photo, place) {
    const { seen, chosen, file } = photo;
    const onclick = () => {
      this.show(photo);
      this.describe();
      this.find("[data-thumbnails]").children[place].focus();
    };
    return element(
      "button",
      { type: "button", className: chosen ? "" : "open", ariaPressed: photo === this.shown, onclick },
      element("img", { src: seen.faces[chosen - 1]?.picture ?? seen.picture, alt: file.name }),
    );
  }

  hint() {
    if (this.waiting) return "Finding the faces…";
    if (this.shown?.chosen === null) {
      const isUsable = this.shown.seen.faces.some((face) => !face.too_small);
      return isUsable ? "Click the face that you mean." : "These faces are too small to judge.";
    }
    if (this.shown && !this.isReady) return "Open each marked photo, and click the face in it.";
    return "";
  }

  describe() {
    const thumbnails = this.photos.map((photo, place) => this.thumbnail(photo, place));
    this.find("[data-thumbnails]").replaceChildren(...thumbnails);
    this.find("[role=status]").textContent = this.hint();
  }

  update() {
    this.describe();
    this.onChange();
  }
}
