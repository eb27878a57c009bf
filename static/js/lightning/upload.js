import { refresh } from "../live.js";
import { acceptFiles, postFile } from "../upload.js";

acceptFiles({
  verb: "Added",
  async send({ file, options }, onProgress) {
    const { outcome } = await postFile("videos/upload/", { ...options, file }, onProgress);
    refresh();
    return outcome === "duplicate" && "already in this project.";
  },
});
