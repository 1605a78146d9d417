# Simulates the studies with drift, and writes lme4's fit of each to drift.json.
# Run it in this folder: Rscript drift.R
library(lme4)
set.seed(1)
sds <- c(
  item = 1, prompt = 0.4, model = 0.4, block = 0.3, `item:prompt` = 0.25,
  `item:model` = 0.3, `item:block` = 0.35, `prompt:model` = 0.2, `prompt:block` = 0.2,
  `model:block` = 0.3, `item:prompt:model` = 0.2, `item:prompt:block` = 0.15,
  `item:model:block` = 0.25, `prompt:model:block` = 0.1, `item:prompt:model:block` = 0.15
)
study <- expand.grid(rep = 1:2, block = 1:3, model = 1:2, prompt = 1:3, item = 1:24)
study$value <- rnorm(nrow(study), 5, 0.3)
for (source in names(sds)) {
  group <- interaction(study[strsplit(source, ":")[[1]]])
  study$value <- study$value + rnorm(nlevels(group), 0, sds[source])[group]
}
study$value <- round(study$value, 4)

formula <- paste("value ~ 1 +", paste0("(1 | ", names(sds), ")", collapse = " + "))
control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 1e6))
fit <- function(rows, name) {
  saved <- setNames(rows, c("rep", "block", "model_id", "prompt_id", "item_id", "value"))
  write.csv(saved, paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
  rows[1:5] <- lapply(rows[1:5], factor)
  found <- as.data.frame(VarCorr(lmer(formula, rows, control = control)))
  variance <- setNames(as.list(found$vcov), sub("Residual", "residual", found$grp))
  list(n = nrow(rows), formula = formula, variance = variance)
}
fits <- list(
  about = paste("lme4", packageVersion("lme4"), "lmer, REML, on simulated data."),
  drift = fit(study, "drift"),
  drift_missing = fit(study[runif(nrow(study)) > 0.25, ], "drift_missing")
)
jsonlite::write_json(fits, "drift.json", auto_unbox = TRUE, digits = 12, pretty = TRUE)
