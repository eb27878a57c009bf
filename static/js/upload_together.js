// Images are imported together once all have arrived, since a table or XML may come after them.
import { api } from "./api.js";
import { refreshSoon } from "./live.js";
import { acceptFiles, postFile } from "./upload.js";

let upload = null;

acceptFiles({
  verb: "Sent",
  async send({ file, path }, onProgress) {
    upload ??= await api("POST", "uploads/");
    await postFile(`uploads/${upload.id}/files/`, { path, file }, onProgress);
  },
  async finish(options) {
    const id = upload?.id;
    upload = null;
    if (id) await api("POST", `uploads/${id}/finish/`, options);
    refreshSoon();
  },
});
